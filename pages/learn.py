from pages.components import frame

scenario = frame.scenario()
