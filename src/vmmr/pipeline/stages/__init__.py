"""One module for each rule. Its `run(job, threads)` reads the inputs and writes the output."""
