"""The gpufix command. The scripts in utils share its tools and its back end."""
