use std::iter::FusedIterator;
use std::ops::{Deref, Index, Range};
use std::{fmt, ptr, slice};

use crate::call::{borrowed_str, call_for_pointer, checked_str};
use crate::marshal::Arena;
use crate::{Result, Value, sys};

/// One item of an [`Answer`].
#[repr(transparent)]
pub struct Item(sys::recsys_item);

// SAFETY: it is plain memory, which only ever is borrowed, and does not change meanwhile.
unsafe impl Sync for Item {}

impl Item {
    /// The item's id.
    #[inline]
    pub fn id(&self) -> &str {
        // SAFETY: the strings live as long as the item.
        checked_str(unsafe { slice::from_raw_parts(self.0.item.cast(), self.0.item_length as usize) })
    }

    /// Higher is better, but scores compare only within one source. From a prediction, it is the rating.
    #[inline]
    pub fn score(&self) -> f64 {
        self.0.score
    }

    /// The model's name, `neighbours`, `content`, `trending` or `explore`.
    #[inline]
    pub fn source(&self) -> &str {
        // SAFETY: the strings live as long as the item.
        unsafe { borrowed_str(self.0.source) }
    }

    /// Why it was chosen, if the rule `explain` asked. Each call parses it anew.
    pub fn explanation(&self) -> Option<Value> {
        // SAFETY: the strings live as long as the item.
        let text = (!self.0.explanation.is_null()).then(|| unsafe { borrowed_str(self.0.explanation) })?;
        Some(text.parse().expect("the library's explanations are JSON"))
    }
}

impl fmt::Debug for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Item")
            .field("id", &self.id())
            .field("score", &self.score())
            .field("source", &self.source())
            .field("explanation", &self.explanation())
            .finish()
    }
}

/// The answer to one request: distinct items, best first. It is borrowed from an [`OwnedAnswer`] or from [`Answers`].
#[repr(transparent)]
pub struct Answer(sys::recsys_answer);

// SAFETY: it is plain memory, which only ever is borrowed, and does not change meanwhile.
unsafe impl Sync for Answer {}

impl Answer {
    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.count as usize
    }

    /// Whether there are no items.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at a rank, counted from 0.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&Item> {
        // SAFETY: `count` items lie `item_size` bytes apart, and live as long as the answer.
        (index < self.len()).then(|| unsafe { &*self.0.items.byte_add(index * self.0.item_size as usize).cast() })
    }

    /// The items.
    #[inline]
    pub fn iter(&self) -> Items<'_> {
        Items { answer: self, ranks: 0..self.len() }
    }

    /// The items' ids.
    #[inline]
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        self.iter().map(Item::id)
    }

    /// The slot that answered.
    pub fn slot(&self) -> &str {
        // SAFETY: the strings live as long as the answer.
        unsafe { borrowed_str(self.0.slot) }
    }

    /// The version of the slot's model, or 0 if it holds none.
    pub fn model_version(&self) -> u64 {
        self.0.model_version
    }

    /// How many ids of the request were ignored.
    pub fn unknown_ids(&self) -> usize {
        self.0.unknown_ids as usize
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answer")
            .field("items", &self.iter().collect::<Vec<_>>())
            .field("slot", &self.slot())
            .field("model_version", &self.model_version())
            .field("unknown_ids", &self.unknown_ids())
            .finish()
    }
}

impl Index<usize> for Answer {
    type Output = Item;

    #[inline]
    fn index(&self, index: usize) -> &Item {
        self.get(index).unwrap_or_else(|| panic!("there is no item {index} in an answer of {}", self.len()))
    }
}

impl<'a> IntoIterator for &'a Answer {
    type Item = &'a Item;
    type IntoIter = Items<'a>;

    #[inline]
    fn into_iter(self) -> Items<'a> {
        self.iter()
    }
}

/// An iterator over the items of an [`Answer`].
#[derive(Clone, Debug)]
pub struct Items<'a> {
    answer: &'a Answer,
    ranks: Range<usize>,
}

impl<'a> Iterator for Items<'a> {
    type Item = &'a Item;

    #[inline]
    fn next(&mut self) -> Option<&'a Item> {
        self.answer.get(self.ranks.next()?)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ranks.size_hint()
    }
}

impl DoubleEndedIterator for Items<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.answer.get(self.ranks.next_back()?)
    }
}

impl ExactSizeIterator for Items<'_> {}
impl FusedIterator for Items<'_> {}

/// The answers to the last query, one for each request, or none if it failed. They may outlive the engine.
///
/// It keeps its memory, so a plain query that is given the same one again allocates nothing.
///
/// ```
/// # use recsys::{Answers, Engine, Request};
/// # let engine = Engine::in_memory(())?;
/// let mut answers = Answers::new();
/// for user in ["ann", "bob"] {
///     for item in engine.recommend_into(&Request::new().user(user), &mut answers)? {
///         println!("{user}: {}", item.id());
///     }
/// }
/// # Ok::<(), recsys::Error>(())
/// ```
///
/// An answer cannot be kept past the next query:
///
/// ```compile_fail,E0499
/// # fn ask(engine: &recsys::Engine, request: &recsys::Request, answers: &mut recsys::Answers) {
/// let first = engine.recommend_into(request, answers);
/// let second = engine.recommend_into(request, answers);
/// println!("{first:?}");
/// # }
/// ```
pub struct Answers {
    /// Null until the first query.
    result: *mut sys::recsys_result,
    /// Fetched at once, since the result takes one thread at a time, and these can be read by many.
    views: Vec<*const Answer>,
    arena: Arena,
}

// SAFETY: a result may pass between threads.
unsafe impl Send for Answers {}
// SAFETY: only `&mut self` reaches the result and the arena.
unsafe impl Sync for Answers {}

impl Answers {
    /// No answers yet.
    #[inline]
    pub fn new() -> Self {
        Self { result: ptr::null_mut(), views: Vec::new(), arena: Arena::default() }
    }

    /// The number of answers.
    pub fn len(&self) -> usize {
        self.views.len()
    }

    /// Whether there are no answers.
    pub fn is_empty(&self) -> bool {
        self.views.is_empty()
    }

    /// The answer to the request at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&Answer> {
        self.as_slice().get(index).copied()
    }

    /// The answers, in the order of the requests.
    pub fn iter(&self) -> AnswersIter<'_> {
        self.as_slice().iter().copied()
    }

    #[inline]
    fn as_slice(&self) -> &[&Answer] {
        // SAFETY: the views are not null, and valid until the result is used again, which takes `&mut self`.
        unsafe { slice::from_raw_parts(self.views.as_ptr().cast(), self.views.len()) }
    }

    /// Replaces the answers by those that `query` leaves in the result. It returns how many there are.
    #[inline]
    pub(crate) fn fill(
        &mut self,
        query: impl FnOnce(&mut Arena, *mut sys::recsys_result) -> Result<usize>,
    ) -> Result<()> {
        self.views.clear();
        self.arena.clear();
        if self.result.is_null() {
            // SAFETY: both arguments are outputs.
            self.result = call_for_pointer(|result, error| unsafe { sys::recsys_result_create(result, error) })?;
        }
        let count = query(&mut self.arena, self.result)? as u64;
        // SAFETY: the result is ours alone.
        self.views.extend((0..count).map(|index| unsafe { sys::recsys_result_answer(self.result, index) }.cast()));
        Ok(())
    }
}

impl Default for Answers {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Answers {
    fn drop(&mut self) {
        if !self.result.is_null() {
            // SAFETY: nothing borrows from the result any more.
            unsafe { sys::recsys_result_free(self.result) }
        }
    }
}

impl fmt::Debug for Answers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

impl Index<usize> for Answers {
    type Output = Answer;

    #[inline]
    fn index(&self, index: usize) -> &Answer {
        self.as_slice()[index]
    }
}

/// An iterator over [`Answers`].
pub type AnswersIter<'a> = std::iter::Copied<slice::Iter<'a, &'a Answer>>;

impl<'a> IntoIterator for &'a Answers {
    type Item = &'a Answer;
    type IntoIter = AnswersIter<'a>;

    fn into_iter(self) -> AnswersIter<'a> {
        self.iter()
    }
}

/// An [`Answer`] that owns its memory. It may outlive the engine, and pass between threads.
pub struct OwnedAnswer(pub(crate) Answers);

impl Deref for OwnedAnswer {
    type Target = Answer;

    #[inline]
    fn deref(&self) -> &Answer {
        &self.0[0]
    }
}

impl fmt::Debug for OwnedAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Answer::fmt(self, f)
    }
}

impl<'a> IntoIterator for &'a OwnedAnswer {
    type Item = &'a Item;
    type IntoIter = Items<'a>;

    #[inline]
    fn into_iter(self) -> Items<'a> {
        self.iter()
    }
}
