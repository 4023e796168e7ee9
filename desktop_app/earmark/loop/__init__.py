"""The round (select, label, retrain, evaluate), shared by the window, the commands and the simulator."""
