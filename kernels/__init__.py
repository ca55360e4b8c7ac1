"""Compiled code: arrays and numbers in and out."""
