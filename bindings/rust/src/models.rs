use std::ops::ControlFlow;
use std::path::Path;
use std::ptr;

use crate::call::{call, call_for_pointer, call_for_report, take_bytes};
use crate::marshal::{c_path, c_string};
use crate::progress::{go_on, with_progress};
use crate::{Engine, Json, Progress, Result, Value, sys};

/// Training, evaluating and shipping models. Each lives in a slot, and the slot `default` answers plain queries.
impl Engine {
    /// Trains a model on the events as they are now, stores it, and then serves it. Until then, and if training fails,
    /// the slot's old model serves. The options are `model`, `options`, `seed`, `slot`, `budget` and `exportable`.
    pub fn train<'j>(&self, options: impl Into<Json<'j>>) -> Result<Value> {
        self.train_with_progress(options, go_on)
    }

    /// As [`train`](Self::train), with a callback that is told the [`Progress`], and can cancel.
    pub fn train_with_progress<'j>(
        &self,
        options: impl Into<Json<'j>>,
        progress: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Value> {
        let options = options.into().into_c("options")?;
        with_progress(progress, |callback, data| {
            // SAFETY: the arguments outlive the call.
            call_for_report(|report, error| unsafe {
                sys::recsys_train(self.raw, options.as_ptr(), callback, data, report, error)
            })
        })
    }

    /// Compares models on events that they have not seen: those of `test` or, without it, some of this engine's that
    /// are held out. It stores nothing. The options include `models`, `split`, `task` and `at`.
    pub fn evaluate<'j>(&self, test: Option<&Engine>, options: impl Into<Json<'j>>) -> Result<Value> {
        self.evaluate_with_progress(test, options, go_on)
    }

    /// As [`evaluate`](Self::evaluate), with a callback that is told the [`Progress`], and can cancel.
    pub fn evaluate_with_progress<'j>(
        &self,
        test: Option<&Engine>,
        options: impl Into<Json<'j>>,
        progress: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Value> {
        let test = test.map_or(ptr::null_mut(), |test| test.raw);
        let options = options.into().into_c("options")?;
        with_progress(progress, |callback, data| {
            // SAFETY: the arguments outlive the call.
            call_for_report(|report, error| unsafe {
                sys::recsys_evaluate(self.raw, test, options.as_ptr(), callback, data, report, error)
            })
        })
    }

    /// Serves the model that the slot held before, and discards the present one. A slot keeps two models.
    pub fn rollback(&self, slot: &str) -> Result<Value> {
        let slot = c_string("slot", slot)?;
        // SAFETY: the arguments outlive the call.
        call_for_report(|report, error| unsafe { sys::recsys_rollback(self.raw, slot.as_ptr(), report, error) })
    }

    /// Discards both models of the slot.
    pub fn drop_model(&self, slot: &str) -> Result<()> {
        let slot = c_string("slot", slot)?;
        // SAFETY: the arguments outlive the call.
        call(|error| unsafe { sys::recsys_drop_model(self.raw, slot.as_ptr(), error) })
    }

    /// Writes a model as one safetensors file, with what an empty engine needs to serve it. A file at `path` is
    /// replaced, all at once. The options are `slot` and `personal`.
    pub fn export_model<'j>(&self, path: impl AsRef<Path>, options: impl Into<Json<'j>>) -> Result<()> {
        let path = c_path(path.as_ref())?;
        let options = options.into().into_c("options")?;
        // SAFETY: the arguments outlive the call.
        call(|error| unsafe { sys::recsys_export_model(self.raw, options.as_ptr(), path.as_ptr(), error) })
    }

    /// As [`export_model`](Self::export_model), into memory.
    pub fn export_model_bytes<'j>(&self, options: impl Into<Json<'j>>) -> Result<Vec<u8>> {
        let options = options.into().into_c("options")?;
        let mut size = 0;
        // SAFETY: the arguments outlive the call, which hands over `size` bytes.
        unsafe {
            let bytes = call_for_pointer(|bytes, error| {
                sys::recsys_export_model_bytes(self.raw, options.as_ptr(), bytes, &mut size, error)
            })?;
            Ok(take_bytes(bytes, size))
        }
    }

    /// Stores an exported model and serves it, with the items and settings that came with it. The option is `slot`.
    pub fn import_model<'j>(&self, path: impl AsRef<Path>, options: impl Into<Json<'j>>) -> Result<Value> {
        let path = c_path(path.as_ref())?;
        let options = options.into().into_c("options")?;
        // SAFETY: the arguments outlive the call.
        call_for_report(|report, error| unsafe {
            sys::recsys_import_model(self.raw, options.as_ptr(), path.as_ptr(), report, error)
        })
    }

    /// As [`import_model`](Self::import_model), from memory.
    pub fn import_model_bytes<'j>(&self, bytes: &[u8], options: impl Into<Json<'j>>) -> Result<Value> {
        let (size, bytes) = (bytes.len() as u64, bytes.as_ptr().cast());
        let options = options.into().into_c("options")?;
        // SAFETY: the arguments outlive the call.
        call_for_report(|report, error| unsafe {
            sys::recsys_import_model_bytes(self.raw, options.as_ptr(), bytes, size, report, error)
        })
    }
}
