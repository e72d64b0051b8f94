from bandit_core.cli import main

main()
