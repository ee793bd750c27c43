variable "name" {
  description = "What each VM's name starts with."
}

variable "zone" {
  description = "The zone of every VM."
}

variable "instance_count" {
  description = "How many VMs to create."
  default     = "1"
}

variable "automatic_restart" {
  description = "Whether Compute Engine restarts a VM that has crashed."
  default     = "true"
}
