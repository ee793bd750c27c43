//! moto, an imitation of AWS that we did not write, and boto3 to set it up and look into it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value as Json, json};

use super::tool;
use crate::support::Project;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/moto_cloud.py");

/// An empty account on a loopback port. It stops when dropped.
pub struct Moto {
    pub url: String,
    child: Child,
    replies: BufReader<ChildStdout>,
    _home: Project,
}

impl Moto {
    pub fn start() -> Self {
        let home = Project::default();
        let mut python = tool::command("moto", "python", &home);
        python.arg(SCRIPT).env("AWS_EC2_METADATA_DISABLED", "true");
        let mut child = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut moto = Self { url: String::new(), child, replies, _home: home };
        moto.url = moto.reply().as_str().unwrap().to_owned();
        moto
    }

    /// Calls a method of a boto3 client for us-east-1, such as `describe_volumes` of `ec2`.
    #[track_caller]
    pub fn call(&mut self, service: &str, method: &str, parameters: Json) -> Json {
        let input = self.child.stdin.as_mut().unwrap();
        writeln!(input, "{}", json!([service, method, parameters])).unwrap();
        self.reply()
    }

    /// Points tfmend at moto, with keys that pass until [`Self::check_signatures`].
    pub fn sign_in(&self, project: &mut Project) {
        project
            .env("AWS_ENDPOINT_URL", &self.url)
            .env("AWS_ACCESS_KEY_ID", "testing")
            .env("AWS_SECRET_ACCESS_KEY", "testing");
    }

    /// Makes moto verify every later request. Returns the one access key and secret that pass.
    pub fn check_signatures(&mut self) -> [String; 2] {
        let allow = json!({"Effect": "Allow", "Action": "*", "Resource": "*"});
        let policy = json!({"Version": "2012-10-17", "Statement": [allow]}).to_string();
        let policy = json!({"UserName": "ci", "PolicyName": "all", "PolicyDocument": policy});
        self.call("iam", "create_user", json!({"UserName": "ci"}));
        self.call("iam", "put_user_policy", policy);
        let key = self.call("iam", "create_access_key", json!({"UserName": "ci"}));
        self.call("moto", "reset-auth", json!("0"));
        ["AccessKeyId", "SecretAccessKey"].map(|it| key["AccessKey"][it].as_str().unwrap().into())
    }

    #[track_caller]
    fn reply(&mut self) -> Json {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        line.parse().expect("moto's script failed: see its stderr above")
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
