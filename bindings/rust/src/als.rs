//! The parts from which a host that spreads events over many machines trains `als`. With one engine, use
//! [`Engine::train`].
//!
//! Each engine holds all the events of some visitors, and its [`scan`](Engine::scan) of `likes` gives their rows. After
//! the [`plan`], [`solve`] takes [`Step::Start`] on each block of items. Then, for each epoch, it takes
//! [`Step::Visitors`] on each block of visitors, whose vectors begin as zeros, and [`Step::Items`] on each block of
//! items. [`Engine::als_store`] makes a model of the items' vectors.

use crate::call::{call, call_for_report};
use crate::engine::with_ids;
use crate::{Engine, Json, Result, Value, sys};

/// What [`solve`] does to a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Draws the vectors at random, and reads none of the arrays.
    Start {
        /// Tells the blocks apart, so that each gets other vectors.
        number: u64,
    },
    /// The rows are visitors, and items are fixed.
    Visitors,
    /// The rows are items, and visitors are fixed.
    Items,
}

/// Some rows of one side. A vector has the plan's `factors` numbers. The lengths are checked against each other.
#[derive(Debug, Default)]
pub struct Block<'a> {
    /// Row `r` has the likes `starts[r]..starts[r + 1]`.
    pub starts: &'a [u32],
    /// For each like, which vector of `fixed` it is with.
    pub columns: &'a [u32],
    /// For each like, as scanned.
    pub confidences: &'a [f32],
    /// Those vectors of the other side that the likes need.
    pub fixed: &'a [f32],
    /// One vector for each row. In: those of the last epoch. Out: better ones.
    pub vectors: &'a mut [f32],
    /// `factors` squared numbers. In: the sum of what the other side's blocks last gave here. Out: this block's.
    pub gram: &'a mut [f32],
}

/// Settles a training, from the `options` and `seed` of [`Engine::train`] and the totals `visitors`, `items`, `likes`
/// and `confidence`. The plan is the same object, with every option filled in.
pub fn plan<'j>(options: impl Into<Json<'j>>) -> Result<Value> {
    sys::require_library()?;
    let options = options.into().into_c("options")?;
    // SAFETY: the arguments outlive the call.
    call_for_report(|plan, error| unsafe { sys::recsys_als_plan(options.as_ptr(), plan, error) })
}

/// Takes one step on one block, on the calling thread.
pub fn solve<'j>(plan: impl Into<Json<'j>>, step: Step, block: Block<'_>) -> Result<()> {
    sys::require_library()?;
    let plan = plan.into().into_c("plan")?;
    let (step, number) = match step {
        Step::Start { number } => (sys::RECSYS_ALS_START, number),
        Step::Visitors => (sys::RECSYS_ALS_VISITORS, 0),
        Step::Items => (sys::RECSYS_ALS_ITEMS, 0),
    };
    let block = sys::recsys_als_block {
        size: size_of::<sys::recsys_als_block>() as u64,
        step,
        number,
        starts: block.starts.as_ptr(),
        starts_count: block.starts.len() as u64,
        columns: block.columns.as_ptr(),
        columns_count: block.columns.len() as u64,
        confidences: block.confidences.as_ptr(),
        confidences_count: block.confidences.len() as u64,
        fixed: block.fixed.as_ptr(),
        fixed_count: block.fixed.len() as u64,
        vectors: block.vectors.as_mut_ptr(),
        vectors_count: block.vectors.len() as u64,
        gram: block.gram.as_mut_ptr(),
        gram_count: block.gram.len() as u64,
    };
    // SAFETY: the counts are the slices' own. The library checks every index, and writes only to the mutable ones.
    call(|error| unsafe { sys::recsys_als_solve(plan.as_ptr(), &block, error) })
}

/// Training across machines.
impl Engine {
    /// Stores the model that a [`plan`] led to, and serves it. `vectors` has one for each of the `items`, in their
    /// order. The options are `slot`, and the `seconds` that the training took.
    pub fn als_store<'p, 'j>(
        &self,
        plan: impl Into<Json<'p>>,
        items: impl IntoIterator<Item: AsRef<str>>,
        vectors: &[f32],
        options: impl Into<Json<'j>>,
    ) -> Result<Value> {
        let plan = plan.into().into_c("plan")?;
        let options = options.into().into_c("options")?;
        let (length, vectors) = (vectors.len() as u64, vectors.as_ptr());
        // SAFETY: the arguments and the array that `with_ids` passes outlive the call.
        with_ids("items", items, |ids, count, report, error| unsafe {
            sys::recsys_als_store(self.raw, options.as_ptr(), plan.as_ptr(), ids, count, vectors, length, report, error)
        })
    }
}
