variable "name" {
  description = "Name of the application, the resource group and the cluster."
  type        = string
  default     = "propagation-example"
}

variable "location" {
  description = "Azure region of the cluster."
  type        = string
  default     = "westeurope"
}
