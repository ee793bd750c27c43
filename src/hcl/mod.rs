//! Terraform's language: values, types, expressions and functions.
