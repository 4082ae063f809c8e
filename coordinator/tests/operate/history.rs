//! Writes into a store what campaigns would have left there, where real ones would take hours.

use drover_common::blob::{Digest, Files};
use drover_common::campaign::{Campaign, Limits, Submission, Venue};
use drover_common::finding::{Analysis, Change, FailureKind, OccurrenceId, Runs};
use drover_common::outcome::{Failure, Report};
use drover_common::store::{Log, Store, StoreAccess};
use drover_common::unit::UnitId;
use drover_common::wire::Payload;
use drover_coordinator::catalogue::{Batch, Catalogue, Edit};
use drover_coordinator::record::{Record, State};
use drover_testing::Site;
use tokio::sync::Mutex;

use crate::web::RUNTIME;

pub(crate) struct History {
    pub(crate) store: Store,
    catalogue: Mutex<Log<Catalogue>>,
}

impl History {
    pub(crate) fn of(site: &Site) -> Self {
        let access = StoreAccess::at(site.path("drover-store").to_str().unwrap());
        let store = RUNTIME.block_on(Store::open_or_create(&access)).unwrap();
        Self { catalogue: RUNTIME.block_on(Catalogue::open(&store)).unwrap().into(), store }
    }

    pub(crate) fn blob(&self, bytes: impl Into<Vec<u8>>) -> Digest {
        RUNTIME.block_on(self.store.put_blob(bytes.into())).unwrap()
    }

    pub(crate) fn campaign(&self, id: &str, state: State, settings: Payload) {
        let (kind, limits) = ("java".into(), Limits::default());
        let submission = Submission {
            campaign: Campaign {
                id: id.into(),
                kind,
                engine_version: 1,
                limits,
                builds: Vec::new(),
                settings,
            },
            created: jiff::Timestamp::now(),
            priority: 1,
            venue: Venue::Cluster,
            targets: vec!["default".into()],
            counters: Vec::new(),
        };
        RUNTIME.block_on(async {
            assert!(self.store.submit(&submission).await.unwrap());
            Record::claim(&mut Record::open(&self.store, id).await.unwrap(), state).await.unwrap();
        });
    }

    pub(crate) fn result(&self, campaign: &str, failures: Vec<Failure>) {
        let unit = UnitId { campaign: campaign.into(), number: rand::random::<u32>().into() };
        RUNTIME.block_on(self.store.put_result(&unit, Report { failures, ..Report::default() })).unwrap();
    }

    /// Failures with one title make one finding.
    pub(crate) fn failure(&self, kind: FailureKind, title: &str, files: &[(&str, &str)]) -> Failure {
        Failure {
            test: "seed 1".into(),
            kind,
            signature: title.into(),
            title: title.into(),
            target: "default".into(),
            files: files.iter().map(|(path, text)| (path.to_string(), self.blob(*text))).collect(),
            replay: Payload::default(),
        }
    }

    /// Each is taken for reduced, and so its finding is settled.
    pub(crate) fn hit(&self, campaign: &str, failures: impl IntoIterator<Item = Failure>) {
        let unit = rand::random::<u32>().into();
        let edits = (0..).zip(failures).flat_map(|(index, failure): (u32, Failure)| {
            let occurrence = OccurrenceId { campaign: campaign.into(), unit, index };
            let analysis = Analysis {
                title: failure.title.clone(),
                confirmed: Runs { failed: 5, of: 5 },
                culprits: vec![format!("-XX:-Optimisation{}", index % 7)],
                facts: Vec::new(),
                reduced_size: Some(50),
                files: Files::new(),
                detail: Payload::default(),
            };
            let occurred = Edit::Occurred {
                engine: "java".into(),
                occurrence: occurrence.clone(),
                failure: failure.clone(),
            };
            [occurred, Edit::Triaged(Change::Analyse { occurrence, failure, analysis })]
        });
        let batch = Batch { source: None, edits: edits.collect() };
        RUNTIME.block_on(Catalogue::append(&mut self.catalogue.blocking_lock(), &batch)).unwrap();
    }
}
