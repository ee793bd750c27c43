//! `clusters/get` and `clusters/list`.

use serde_json::{Value as Json, json};

use super::{
    Cluster, Databricks, error, hide_passwords, invalid, page_size, page_start, page_token,
};
use crate::sim::json::{set, take, text};
use crate::sim::message::Answer;
use crate::sim::{Request, Response};

const STATE_ORDER: [&str; 7] =
    ["PENDING", "RUNNING", "RESTARTING", "RESIZING", "TERMINATING", "TERMINATED", "ERROR"];

impl Databricks {
    pub(super) fn get_cluster(&self, request: &Request) -> Answer {
        let cluster = self.find_cluster(request.param("cluster_id").unwrap_or_default())?;
        Ok(self.report(cluster))
    }

    pub(super) fn list_clusters(&mut self, request: &Request) -> Answer {
        let size = page_size(request, "page_size")?.min(self.page_limit);
        let start = page_start(request)?;
        let listing = self.listing.take().unwrap_or_else(|| self.sorted_ids());

        let mut matching = (listing.iter().enumerate().skip(start))
            .filter_map(|(position, id)| Some((position, self.clusters.get(id)?)))
            .filter(|(_, cluster)| passes_filters(cluster, request));
        let mut page: Vec<Json> =
            matching.by_ref().take(size).map(|(_, cluster)| self.report(cluster)).collect();
        let next = matching.next().map(|(position, _)| page_token(position));
        self.listing = Some(listing);

        for item in &mut page {
            take(item, "spec");
        }
        let mut body = json!({"next_page_token": next.unwrap_or_default()});
        set(&mut body, "clusters", (!page.is_empty()).then_some(page));
        Ok(body)
    }

    /// A missing cluster is a 400, not a 404.
    pub(super) fn find_cluster(&self, id: &str) -> Result<&Cluster, Response> {
        if id.is_empty() {
            return Err(invalid("Missing required field: cluster_id"));
        }
        if self.purged.contains(id) {
            let message = format!(
                "Cannot access cluster {id} that was terminated or unpinned more than 30 days ago."
            );
            return Err(error(400, "INVALID_STATE", &message));
        }
        self.clusters.get(id).ok_or_else(|| invalid(&format!("Cluster {id} does not exist")))
    }

    fn report(&self, cluster: &Cluster) -> Json {
        let mut document = cluster.document(self.zone_read_back);
        hide_passwords(&mut document);
        set(&mut document, "last_activity_time", self.timeline.millis());
        set(&mut document, "undocumented_heartbeat", self.churn);
        document
    }

    fn sorted_ids(&self) -> Vec<String> {
        let mut clusters: Vec<_> = self.clusters.iter().collect();
        clusters.sort_by_cached_key(|&(id, cluster)| {
            let state = STATE_ORDER.iter().position(|state| *state == cluster.state());
            (state, !cluster.is_pinned(), text(&cluster.settings, "cluster_name"), id)
        });
        clusters.into_iter().map(|(id, _)| id.clone()).collect()
    }
}

fn passes_filters(cluster: &Cluster, request: &Request) -> bool {
    let filters = [
        ("filter_by.cluster_sources", text(&cluster.status, "cluster_source")),
        ("filter_by.cluster_states", cluster.state()),
        ("filter_by.policy_id", text(&cluster.settings, "policy_id")),
        ("filter_by.is_pinned", if cluster.is_pinned() { "true" } else { "false" }),
    ];
    filters.iter().all(|(name, value)| {
        let allowed = request.params(name);
        allowed.is_empty() || allowed.contains(value)
    })
}
