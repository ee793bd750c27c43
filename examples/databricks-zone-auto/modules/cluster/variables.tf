variable "name" {
  description = "The cluster's name."
  type        = string
}

variable "team" {
  description = "The team that pays for it."
  type        = string
}

variable "spark_version" {
  description = "The Databricks Runtime version."
  type        = string
}

variable "max_workers" {
  description = "The most workers that it scales to."
  type        = number
}

variable "instance_pool_id" {
  description = "A pool to take nodes from."
  type        = string
  default     = null
}

variable "zone_id" {
  description = "An availability zone, or \"auto\" to let Databricks choose."
  type        = string
  default     = "auto" # This was "us-east-1a".
}
