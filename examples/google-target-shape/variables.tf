variable "project" {
  description = "The Google Cloud project's id."
  type        = string
}

variable "region" {
  description = "The region that the group spreads over."
  type        = string
  default     = "us-east1"
}
