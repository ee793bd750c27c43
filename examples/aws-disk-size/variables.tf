variable "ami" {
  description = "The image that the brokers boot from."
  type        = string
}

variable "region" {
  description = "The region that the brokers run in."
  type        = string
  default     = "us-east-1"
}
