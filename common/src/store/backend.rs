//! Turns a folder or URL, and the environment's credentials, into a store.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, bail};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreScheme, RetryConfig};
use url::Url;

use super::Store;
use crate::fault::Fault;
use crate::refuse;

/// How to reach a store.
#[derive(Clone)]
pub struct StoreAccess {
    /// A folder, or a URL such as `s3://bucket/prefix`.
    pub address: String,
    /// Holds the `AWS_*`, `GOOGLE_*` or `AZURE_*` settings.
    pub environment: BTreeMap<String, String>,
    /// Whether the cloud's metadata service may be asked for credentials.
    pub instance_credentials: bool,
}

impl StoreAccess {
    pub fn at(address: impl Into<String>) -> Self {
        Self { address: address.into(), environment: BTreeMap::new(), instance_credentials: false }
    }

    pub(super) fn missing(&self) -> Fault {
        Fault::BadInput(format!("there is no store at {}; --store or DROVER_STORE names one", self.address))
    }

    pub(super) fn create_folder(&self) -> Result<()> {
        let Some(folder) = self.folder() else { return Ok(()) };
        let problem = |error: &std::io::Error| format!("cannot make the store {}: {error}", folder.display());
        match std::fs::create_dir_all(&folder) {
            Err(error) if error.kind() == std::io::ErrorKind::StorageFull => bail!(problem(&error)),
            Err(error) => refuse!("{}", problem(&error)),
            Ok(()) => Ok(()),
        }
    }

    /// `None` if the store is not a folder.
    pub fn folder(&self) -> Option<PathBuf> {
        match Url::parse(&self.address) {
            Ok(url) if url.scheme() == "file" => url.to_file_path().ok(),
            _ if self.address.contains("://") => None,
            _ => Some(PathBuf::from(&self.address)),
        }
    }

    /// The variables that start with `prefix` and that the library knows.
    fn settings<K: FromStr>(&self, prefix: &str) -> Vec<(K, &str)> {
        let ours =
            self.environment.iter().filter(|(name, value)| name.starts_with(prefix) && !value.is_empty());
        ours.filter_map(|(name, value)| Some((name.to_lowercase().parse().ok()?, value.as_str()))).collect()
    }

    /// Without keys the library would ask the metadata service, which must be the user's choice.
    fn require_keys(&self, has_keys: bool, variables: &str) -> Result<()> {
        if !has_keys && !self.instance_credentials {
            refuse!(
                "no credentials for {}: set {variables}, or allow the machine's own with --instance-credentials",
                self.address
            );
        }
        Ok(())
    }

    fn bucket(&self, scheme: ObjectStoreScheme) -> Result<Box<dyn ObjectStore>> {
        // The library gives up on a conditional write whose connection broke, so the store repeats requests itself.
        let retry = RetryConfig { max_retries: 0, ..Default::default() };
        Ok(match scheme {
            ObjectStoreScheme::AmazonS3 => {
                let mut builder = AmazonS3Builder::new().with_url(&self.address).with_retry(retry);
                for (key, value) in self.settings("AWS_") {
                    builder = builder.with_config(key, value);
                }
                let has_keys = builder.get_config_value(&AmazonS3ConfigKey::AccessKeyId).is_some();
                self.require_keys(has_keys, "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")?;
                Box::new(builder.build()?)
            }
            ObjectStoreScheme::GoogleCloudStorage => {
                use GoogleConfigKey::{ApplicationCredentials, ServiceAccount, ServiceAccountKey};
                let mut builder = GoogleCloudStorageBuilder::new().with_url(&self.address).with_retry(retry);
                for (key, value) in self.settings("GOOGLE_") {
                    builder = builder.with_config(key, value);
                }
                let keys = [ApplicationCredentials, ServiceAccount, ServiceAccountKey];
                let has_keys = keys.iter().any(|key| builder.get_config_value(key).is_some());
                self.require_keys(has_keys, "GOOGLE_APPLICATION_CREDENTIALS")?;
                Box::new(builder.build()?)
            }
            ObjectStoreScheme::MicrosoftAzure => {
                use AzureConfigKey::{AccessKey, AuthorityId, ClientId, ClientSecret, SasKey, Token};
                let mut builder = MicrosoftAzureBuilder::new().with_url(&self.address).with_retry(retry);
                for (key, value) in self.settings("AZURE_") {
                    builder = builder.with_config(key, value);
                }
                let has = |key: &AzureConfigKey| builder.get_config_value(key).is_some();
                let has_keys = [AccessKey, SasKey, Token].iter().any(has)
                    || [ClientId, ClientSecret, AuthorityId].iter().all(has);
                self.require_keys(has_keys, "AZURE_STORAGE_ACCOUNT_NAME and AZURE_STORAGE_ACCOUNT_KEY")?;
                Box::new(builder.build()?)
            }
            _ => refuse!("{SCHEMES}"),
        })
    }
}

const SCHEMES: &str = "a store is a folder, or a URL that starts with s3://, gs:// or az://";

pub(super) fn connect(access: &StoreAccess) -> Result<Store> {
    if let Some(folder) = access.folder() {
        let root = folder.canonicalize().map_err(|_| access.missing())?;
        let objects = LocalFileSystem::new_with_prefix(&root)?.with_fsync(true);
        let address = folder.to_string_lossy().trim_end_matches('/').into();
        return Ok(Store::new(objects, address, Some(root.into())));
    }
    let Ok(url) = Url::parse(&access.address) else { refuse!("{SCHEMES}") };
    if url.password().is_some() || url.query().is_some() {
        refuse!("a store's URL is shown in logs and reports, so its credentials go in the environment");
    }
    let Ok((scheme, prefix)) = ObjectStoreScheme::parse(&url) else { refuse!("{SCHEMES}") };
    let bucket = access.bucket(scheme).map_err(|error| Fault::BadInput(error.to_string()))?;
    let address = access.address.trim_end_matches('/').into();
    Ok(Store::new(PrefixStore::new(bucket, prefix), address, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// [`connect`] sends no request.
    fn refusal(address: &str, environment: &[(&str, &str)]) -> Option<String> {
        let environment =
            environment.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        connect(&StoreAccess { environment, ..StoreAccess::at(address) }).err().map(|error| error.to_string())
    }

    #[test]
    fn no_cloud_falls_back_on_the_machines_credentials() {
        for address in ["s3://bucket/a", "gs://bucket/a", "az://container/a"] {
            let environment = [("AZURE_STORAGE_ACCOUNT_NAME", "me"), ("AWS_ACCESS_KEY_ID", "")];
            assert!(refusal(address, &environment).unwrap().contains("--instance-credentials"), "{address}");
        }
    }

    #[test]
    fn keys_in_the_environment_are_enough() {
        let azure = [("AZURE_STORAGE_ACCOUNT_NAME", "me"), ("AZURE_STORAGE_ACCOUNT_KEY", "a2V5")];
        assert_eq!(refusal("az://container/a", &azure), None);
        let account =
            r#"{"private_key": "", "private_key_id": "", "client_email": "", "disable_oauth": true}"#;
        assert_eq!(refusal("gs://bucket/a", &[("GOOGLE_SERVICE_ACCOUNT_KEY", account)]), None);
    }

    #[test]
    fn options_in_a_url_are_not_silently_ignored() {
        assert!(refusal("s3://bucket?region=x", &[]).unwrap().contains("in the environment"));
        assert_eq!(refusal("ftp://host/store", &[]).unwrap(), SCHEMES);
    }

    #[test]
    fn a_folder_is_synced() {
        let folder = tempfile::tempdir().unwrap();
        let store = connect(&StoreAccess::at(format!("file://{}", folder.path().display()))).unwrap();
        assert!(format!("{:?}", store.objects).contains("fsync: true"));
    }
}
