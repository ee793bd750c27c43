//! Simulated clouds, for the demo and the tests.
