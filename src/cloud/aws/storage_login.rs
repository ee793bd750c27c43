//! Signs requests to the stores of the `s3` backend.

use async_trait::async_trait;

use super::endpoints::Target;
use super::identity::Identity;
use super::settings::Settings;
use super::signer::SigV4;
use super::source::lifetime;
use crate::cloud::login::{Context, Grant, Login, fingerprint};
use crate::problem::Problem;

/// It does not ask STS for its account: the keys may be for another vendor's store.
pub(super) struct StorageLogin {
    identity: Identity,
    target: Target,
}

impl StorageLogin {
    pub(super) fn new(settings: &Settings, target: Target) -> Result<Self, Problem> {
        Ok(Self { identity: Identity::new(settings, &target.region)?, target })
    }
}

#[async_trait]
impl Login for StorageLogin {
    fn label(&self) -> String {
        self.identity.label.clone()
    }

    fn fingerprint(&self) -> u64 {
        fingerprint(&(self.identity.fingerprint(), &self.target))
    }

    fn advice(&self) -> String {
        "Check the backend's credentials, or renew them, as with `aws sso login`.".into()
    }

    async fn grant(&self, context: &Context, _refused: bool) -> Result<Grant, Problem> {
        let credentials = self.identity.source.fetch(&self.identity.sts, context).await?;
        let lifetime = lifetime(&credentials);
        Ok(Grant { signer: Box::new(SigV4 { credentials, target: self.target.clone() }), lifetime })
    }
}
