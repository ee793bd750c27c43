//! EC2's volumes, which grow in the background and never shrink.

use std::time::{Duration, SystemTime};

use serde_json::{Value as Json, json};

use super::Aws;
use super::protocol::{Call, Refusal, Reply};
use crate::sim::json::set;
use crate::sim::timeline::timestamp;

pub const SERVICE: &str = "ec2";

const CHANGES_A_DAY: usize = 4;

pub struct Modification {
    started: SystemTime,
    original_size: u64,
    target_size: u64,
    fails: bool,
}

impl Aws {
    pub(super) fn ec2(&mut self, call: &Call) -> Reply {
        match call.form_action("2016-11-15")?.as_str() {
            "DescribeVolumes" => self.describe_volumes(call),
            "DescribeVolumesModifications" => self.describe_modifications(call),
            "ModifyVolume" => self.modify_volume(call),
            _ => Err(call.unknown()),
        }
    }

    fn volume(&self, call: &Call, id: &str) -> Result<&Json, Refusal> {
        let message = format!("The volume '{id}' does not exist.");
        self.find(call, id).ok_or_else(|| Refusal::new(400, "InvalidVolume.NotFound", &message))
    }

    /// The volumes that a call names, or all of them. One unknown id fails the whole call.
    fn chosen_volumes(&self, call: &Call) -> Result<Vec<(&String, &Json)>, Refusal> {
        let ids = call.numbered("VolumeId", "");
        ids.iter().try_for_each(|id| self.volume(call, id).map(drop))?;
        Ok(self.visible(call).filter(|(id, _)| ids.is_empty() || ids.contains(id)).collect())
    }

    fn describe_volumes(&self, call: &Call) -> Reply {
        let size = match call.request.form("MaxResults") {
            None => usize::MAX,
            Some(_) if call.request.form("VolumeId.1").is_some() => {
                let message = "The parameter volumeSet cannot be used with maxResults";
                return Err(Refusal::new(400, "InvalidParameterCombination", message));
            }
            Some(size) => (size.parse().ok().filter(|size| *size >= 5))
                .ok_or_else(|| invalid("maxResults must be at least 5."))?,
        };
        let volumes = self.chosen_volumes(call)?.into_iter().map(|(_, it)| it.clone()).collect();
        let page = self.page(volumes, call.request.form("NextToken").as_deref(), size);
        let (volumes, next) = page.ok_or_else(|| invalid("Unable to parse pagination token"))?;
        Ok(json!({"volumeSet": volumes, "nextToken": next}))
    }

    fn describe_modifications(&self, call: &Call) -> Reply {
        let latest = |(id, _): (&String, _)| Some(self.report(id, self.history(id).last()?));
        let found: Vec<Json> = self.chosen_volumes(call)?.into_iter().filter_map(latest).collect();
        if found.len() < call.numbered("VolumeId", "").len() {
            let message = "Modification for the volume does not exist.";
            return Err(Refusal::new(400, "InvalidVolumeModification.NotFound", message));
        }
        Ok(json!({"volumeModificationSet": found}))
    }

    fn modify_volume(&mut self, call: &Call) -> Reply {
        let id = call.required("VolumeId")?;
        let volume = self.volume(call, &id)?;
        let original_size = volume["size"].as_u64().unwrap_or_default();
        let target_size: u64 =
            call.required("Size")?.parse().map_err(|_| invalid("Size must be a whole number."))?;
        if target_size < original_size {
            return Err(invalid("New size cannot be smaller than existing size"));
        }
        self.check_turn(&id)?;

        let mut patch = json!({"size": target_size});
        if volume["volumeType"] == "gp2" {
            set(&mut patch, "iops", target_size.saturating_mul(3).clamp(100, 16_000));
        }
        let fails = call.twist.fail_operation;
        if !fails {
            self.change(call, &id, patch, self.modifying_time);
        }
        let started = self.timeline.now();
        let modification = Modification { started, original_size, target_size, fails };
        let report = self.report(&id, &modification);
        self.modifications.entry(id).or_default().push(modification);
        Ok(json!({"volumeModification": report}))
    }

    /// A volume takes one change at a time, and few in a day.
    fn check_turn(&self, id: &str) -> Result<(), Refusal> {
        let history = self.history(id);
        if let Some(state @ ("modifying" | "optimizing")) = history.last().map(|it| self.phase(it))
        {
            let state = state.to_uppercase();
            let message = format!("Volume {id} cannot be modified in modification state {state}");
            return Err(Refusal::new(400, "IncorrectModificationState", &message));
        }
        let recent = history.iter().filter(|it| self.age(it) < Duration::from_hours(24));
        if recent.count() >= CHANGES_A_DAY {
            let message = "You've reached the maximum modification rate per volume limit.";
            return Err(Refusal::new(400, "VolumeModificationRateExceeded", message));
        }
        Ok(())
    }

    fn history(&self, id: &str) -> &[Modification] {
        self.modifications.get(id).map(Vec::as_slice).unwrap_or_default()
    }

    fn age(&self, modification: &Modification) -> Duration {
        self.timeline.now().duration_since(modification.started).unwrap_or_default()
    }

    fn phase(&self, modification: &Modification) -> &'static str {
        match self.age(modification).checked_sub(self.modifying_time) {
            None => "modifying",
            Some(_) if modification.fails => "failed",
            Some(since) if since < self.optimizing_time => "optimizing",
            Some(_) => "completed",
        }
    }

    fn report(&self, id: &str, modification: &Modification) -> Json {
        json!({
            "volumeId": id,
            "modificationState": self.phase(modification),
            "originalSize": modification.original_size,
            "targetSize": modification.target_size,
            "startTime": timestamp(modification.started),
        })
    }
}

fn invalid(message: &str) -> Refusal {
    Refusal::new(400, "InvalidParameterValue", message)
}
