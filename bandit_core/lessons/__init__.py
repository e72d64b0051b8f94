"""What the Learn page teaches: each lesson's scenarios, figures and charts."""
