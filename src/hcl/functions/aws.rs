//! The functions of the aws provider.

use super::Reads::Everything;
use super::{Call, Function, Outcome};
use crate::hcl::{Failure, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("provider::aws::arn_build", 5..=5, Everything, arn_build),
    Function::new("provider::aws::arn_parse", 1..=1, Everything, arn_parse),
    Function::new("provider::aws::trim_iam_role_path", 1..=1, Everything, trim_iam_role_path),
    Function::new("provider::aws::user_agent", 3..=3, Everything, user_agent),
];

const SECTIONS: [&str; 5] = ["partition", "service", "region", "account_id", "resource"];

fn sections(arn: &str) -> Result<[&str; 5], Failure> {
    let sections = arn.strip_prefix("arn:").map(|rest| rest.splitn(5, ':').collect::<Vec<_>>());
    sections.and_then(|it| it.try_into().ok()).ok_or_else(|| Failure::new("The text is not an ARN"))
}

fn arn_build(call: &Call<'_>) -> Outcome {
    let sections = call.arguments.iter().map(Value::to_text).collect::<Result<Vec<_>, _>>()?;
    Ok(Value::string(format!("arn:{}", sections.join(":"))))
}

fn arn_parse(call: &Call<'_>) -> Outcome {
    Ok(Value::object(SECTIONS.into_iter().zip(sections(&call.text(0)?)?.map(Value::string))))
}

fn trim_iam_role_path(call: &Call<'_>) -> Outcome {
    match sections(&call.text(0)?)? {
        [partition, "iam", "", account, resource] if resource.starts_with("role/") => {
            let name = resource.rsplit('/').next().unwrap_or_default();
            Ok(Value::string(format!("arn:{partition}:iam::{account}:role/{name}")))
        }
        _ => Err(Failure::new("The ARN is not that of an IAM role")),
    }
}

fn user_agent(call: &Call<'_>) -> Outcome {
    let (name, version, comment) = (call.text(0)?, call.text(1)?, call.text(2)?);
    if name.is_empty() {
        return Err(Failure::new("The product has no name"));
    }
    let version = if version.is_empty() { String::new() } else { format!("/{version}") };
    let comment = if comment.is_empty() { String::new() } else { format!(" ({comment})") };
    Ok(Value::string(format!("{name}{version}{comment}")))
}
