"""Getting a model's files, and reading them. Only JSON and safetensors: nothing is executed."""
