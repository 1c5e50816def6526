"""What can be made. `bench` and `inputs` need no NumPy, so that recording a result stays quick."""
