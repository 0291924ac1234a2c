//! The `state` interface, over [`crate::state`].

use crate::sandbox::bindings::state::{Error, Host, Scope};
use crate::sandbox::{Call, Invocation};
use crate::state::{self, Store};

impl Call {
    async fn store(&mut self) -> Result<&mut Store, Error> {
        let Invocation { scene, project, entry, event, .. } = &self.invocation;
        let store = match self.state.take() {
            Some(store) => store,
            None => Store::open(scene, project, [&entry.file_key, &entry.hook.name], event).await.map_err(failed)?,
        };
        Ok(self.state.insert(store))
    }
}

impl Host for Call {
    async fn get(&mut self, scope: Scope, key: String) -> Result<Option<String>, Error> {
        Ok(self.store().await?.get(scope.into(), &key).cloned())
    }

    async fn set(&mut self, scope: Scope, key: String, value: String) -> Result<(), Error> {
        self.store().await?.set(scope.into(), key, value).map_err(failed)
    }

    async fn delete(&mut self, scope: Scope, key: String) -> Result<(), Error> {
        self.store().await?.delete(scope.into(), &key);
        Ok(())
    }

    async fn keys(&mut self, scope: Scope) -> Result<Vec<String>, Error> {
        Ok(self.store().await?.keys(scope.into()))
    }
}

impl From<Scope> for state::Scope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Session => Self::Session,
            Scope::Project => Self::Project,
        }
    }
}

fn failed(error: crate::Error) -> Error {
    Error::Failed(error.to_string())
}
