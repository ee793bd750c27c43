variable "name" {
  description = "The service's name, which must be unique across Azure."
  type        = string
  default     = "example-gateway"
}

variable "resource_group" {
  description = "An existing resource group."
  type        = string
  default     = "platform"
}
