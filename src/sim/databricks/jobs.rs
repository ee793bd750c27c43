//! `jobs/list`, `jobs/get` and `jobs/update`.

use serde_json::{Value as Json, json};

use super::{Databricks, Event, hide_passwords, invalid, page_size, page_start, page_token};
use crate::sim::json::{entries, fill, items, items_mut, merged, set, take, take_everywhere, text};
use crate::sim::message::Answer;
use crate::sim::{Request, Response, Twist};

/// The lists that come a hundred entries at a time, all under one token.
const PAGED_LISTS: [&str; 4] = ["tasks", "job_clusters", "environments", "parameters"];
const ENTRIES_PER_PAGE: usize = 100;
/// What a single-task job has at its top level, and any other has in each task.
const TASK_FIELDS: [&str; 8] = [
    "existing_cluster_id",
    "libraries",
    "max_retries",
    "new_cluster",
    "notebook_task",
    "spark_jar_task",
    "spark_python_task",
    "spark_submit_task",
];

impl Databricks {
    pub(super) fn get_job(&self, request: &Request) -> Answer {
        let (_, job) = self.find_job(request.param("job_id").unwrap_or_default())?;
        let start = page_start(request)?;
        let (mut page, has_more) = self.job_page(job, start);
        set(&mut page, "next_page_token", has_more.then(|| page_token(start + ENTRIES_PER_PAGE)));
        Ok(page)
    }

    /// API 2.0 shows a job in the format that it was saved in, and has no pages.
    pub(super) fn get_job_as_saved(&self, request: &Request) -> Answer {
        let (_, job) = self.find_job(request.param("job_id").unwrap_or_default())?;
        Ok(self.shown(job.clone()))
    }

    pub(super) fn list_jobs(&self, request: &Request) -> Answer {
        let size = page_size(request, "limit")?.min(self.page_limit);
        let start = page_start(request)?;
        let expand = request.param("expand_tasks") == Some("true");
        let named = |job: &&Json| {
            let name = request.param("name");
            name.is_none_or(|name| name.eq_ignore_ascii_case(text(job, "settings.name")))
        };
        let mut matching = self.jobs.values().filter(named).skip(start);
        let page: Vec<Json> =
            matching.by_ref().take(size).map(|job| self.list_item(job, expand)).collect();

        let mut body = json!({});
        set(&mut body, "next_page_token", matching.next().map(|_| page_token(start + size)));
        set(&mut body, "jobs", (!page.is_empty()).then_some(page));
        Ok(body)
    }

    /// Replaces each top-level field sent, or for tasks and job clusters each entry sent.
    /// `view` gives the settings as this version of the API knows them.
    pub(super) fn update_job(
        &mut self,
        body: &Json,
        view: fn(Json) -> Json,
        twist: &Twist,
    ) -> Answer {
        let (id, job) = self.find_job(body["job_id"].to_string().trim_matches('"'))?;
        let mut settings = view(job["settings"].clone());
        if text(&settings, "deployment.kind") == "SYSTEM_MANAGED" {
            return Err(invalid(&format!("Job {id} is managed by Databricks and is read-only.")));
        }
        for (field, value) in entries(&body["new_settings"]) {
            let value = match entry_key(field) {
                Some(key) => merge_by_key(items(&settings, field), value, key)?,
                None => value.clone(),
            };
            set(&mut settings, field, value);
        }
        for field in items(body, "fields_to_remove").iter().filter_map(Json::as_str) {
            remove_field(&mut settings, field)?;
        }
        add_server_values(&mut settings);
        if !twist.ignore {
            let settings = twist.also.iter().fold(settings, merged);
            self.timeline.schedule(twist.delay, Event::JobEdited { id, settings });
        }
        Ok(json!({}))
    }

    pub(super) fn land_job_edit(&mut self, id: u64, settings: Json) {
        if let Some(job) = self.jobs.get_mut(&id) {
            set(job, "settings", settings);
        }
    }

    /// A missing job is a 400, not a 404.
    fn find_job(&self, id: &str) -> Result<(u64, &Json), Response> {
        let id = id.parse().map_err(|_| invalid("job_id must be an integer"))?;
        let job =
            self.jobs.get(&id).ok_or_else(|| invalid(&format!("Job {id} does not exist.")))?;
        Ok((id, job))
    }

    fn list_item(&self, job: &Json, expand: bool) -> Json {
        let (mut item, has_more) = self.job_page(job, 0);
        if expand {
            set(&mut item, "has_more", has_more.then_some(true));
        } else {
            take(&mut item, "settings.tasks");
            take(&mut item, "settings.job_clusters");
        }
        item
    }

    /// The job with one page of each list, and whether any list goes on.
    fn job_page(&self, job: &Json, start: usize) -> (Json, bool) {
        let (mut page, settings) = (job.clone(), as_tasks(job["settings"].clone()));
        set(&mut page, "settings", settings.clone());
        let mut has_more = false;
        for name in PAGED_LISTS {
            if let Some(list) = settings[name].as_array() {
                let mut rest = list.iter().skip(start).cloned();
                let part: Json = rest.by_ref().take(ENTRIES_PER_PAGE).collect();
                set(&mut page, &format!("settings.{name}"), part);
                has_more |= rest.next().is_some();
            }
        }
        (self.shown(page), has_more)
    }

    fn shown(&self, mut job: Json) -> Json {
        hide_passwords(&mut job);
        take_everywhere(&mut job, "new_cluster.apply_policy_default_values");
        set(&mut job, "undocumented_heartbeat", self.churn);
        job
    }
}

/// From API 2.1 on, a single-task job is shown as a job of one task.
pub(super) fn as_tasks(mut settings: Json) -> Json {
    let mut task = json!({});
    for field in TASK_FIELDS {
        set(&mut task, field, take(&mut settings, field));
    }
    if settings["format"] == "SINGLE_TASK" {
        set(&mut task, "task_key", settings["name"].clone());
        set(&mut settings, "tasks", json!([task]));
        set(&mut settings, "format", "MULTI_TASK");
    }
    settings
}

/// Adds what the server fills in when a job is saved.
pub(super) fn add_server_values(settings: &mut Json) {
    fill(settings, "timeout_seconds", 0);
    fill(settings, "email_notifications", json!({}));
    for task in items_mut(settings, "tasks") {
        fill(task, "run_if", "ALL_SUCCESS");
        fill(task, "timeout_seconds", 0);
        fill(task, "email_notifications", json!({}));
    }
    for list in ["tasks", "job_clusters"] {
        for entry in items_mut(settings, list).iter_mut().filter(|it| it["new_cluster"].is_object())
        {
            fill(entry, "new_cluster.enable_elastic_disk", false);
        }
    }
}

fn entry_key(list: &str) -> Option<&'static str> {
    match list {
        "tasks" => Some("task_key"),
        "job_clusters" => Some("job_cluster_key"),
        _ => None,
    }
}

fn merge_by_key(current: &[Json], sent: &Json, key: &str) -> Answer {
    let mut list = current.to_vec();
    for entry in sent.as_array().ok_or_else(|| invalid("Expected a list"))? {
        if text(entry, key).is_empty() {
            return Err(invalid(&format!("Missing required field: {key}")));
        }
        match list.iter_mut().find(|old| old[key] == entry[key]) {
            Some(old) => old.clone_from(entry),
            None => list.push(entry.clone()),
        }
    }
    Ok(list.into())
}

/// Takes a top-level name, or an entry such as `tasks/ingest`.
fn remove_field(settings: &mut Json, field: &str) -> Result<(), Response> {
    let Some((list, name)) = field.split_once('/') else {
        take(settings, field);
        return Ok(());
    };
    let key = entry_key(list).ok_or_else(|| invalid(&format!("Cannot remove {field}")))?;
    let kept: Json = items(settings, list).iter().filter(|it| it[key] != name).cloned().collect();
    set(settings, list, kept);
    Ok(())
}
