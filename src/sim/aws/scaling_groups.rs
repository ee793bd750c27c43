//! Auto Scaling groups, and their cooldown.

use std::time::Duration;

use serde_json::json;

use super::Aws;
use super::protocol::{Call, Refusal, Reply};

pub const SERVICE: &str = "autoscaling";

impl Aws {
    pub(super) fn auto_scaling(&mut self, call: &Call) -> Reply {
        match call.form_action("2011-01-01")?.as_str() {
            "DescribeAutoScalingGroups" => self.describe_scaling_groups(call),
            "UpdateAutoScalingGroup" => self.update_scaling_group(call),
            _ => Err(call.unknown()),
        }
    }

    /// An unknown name is no error: it is left out.
    fn describe_scaling_groups(&self, call: &Call) -> Reply {
        let size = call.request.form("MaxRecords").map_or(Some(50), |size| size.parse().ok());
        let size = (size.filter(|size| (1..=100).contains(size)))
            .ok_or_else(|| invalid("MaxRecords must be between 1 and 100."))?;
        let names = call.numbered("AutoScalingGroupNames.member", "");
        let groups =
            self.visible(call).filter(|(name, _)| names.is_empty() || names.contains(name));
        let groups = groups.map(|(_, group)| group.clone()).collect();
        let (groups, next) =
            (self.page(groups, call.request.form("NextToken").as_deref(), size))
                .ok_or_else(|| Refusal::new(400, "InvalidNextToken", "The token is not valid."))?;
        Ok(json!({"AutoScalingGroups": groups, "NextToken": next}))
    }

    fn update_scaling_group(&mut self, call: &Call) -> Reply {
        let name = call.required("AutoScalingGroupName")?;
        self.find(call, &name).ok_or_else(|| invalid("AutoScalingGroup name not found"))?;
        let cooldown: u32 = (call.required("DefaultCooldown")?.parse())
            .map_err(|_| invalid("DefaultCooldown must be a whole number."))?;
        self.change(call, &name, json!({"DefaultCooldown": cooldown}), Duration::ZERO);
        Ok(json!({}))
    }
}

fn invalid(message: &str) -> Refusal {
    Refusal::new(400, "ValidationError", message)
}
