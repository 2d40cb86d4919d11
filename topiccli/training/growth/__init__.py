"""Giving the new subjects of a retraining or an update topics of their own."""
