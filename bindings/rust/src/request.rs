use std::borrow::Cow;

use crate::marshal::Arena;
use crate::{Json, Result, sys};

/// A question, of which every part is optional. Ids that the engine does not know are ignored, and counted.
///
/// ```
/// let cart = vec![String::from("tent")];
/// let request = recsys::Request::new().user("ann").similar_to(&cart).exclude(["stove"]).count(4);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Request<'a> {
    user: Option<Cow<'a, str>>,
    session: Option<Cow<'a, str>>,
    history: Vec<&'a str>,
    similar_to: Vec<&'a str>,
    candidates: Option<Vec<&'a str>>,
    exclude: Vec<&'a str>,
    count: Option<usize>,
    offset: usize,
    time: Option<f64>,
    seed: u64,
    context: Option<Json<'a>>,
    rules: Option<Json<'a>>,
}

pub(crate) const REQUEST_SIZE: u64 = size_of::<sys::recsys_request>() as u64;

impl<'a> Request<'a> {
    /// A request for ten items for an unknown visitor.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Who asks.
    pub fn user(mut self, user: impl Into<Cow<'a, str>>) -> Self {
        self.user = Some(user.into());
        self
    }

    /// The visit in which they ask.
    pub fn session(mut self, session: impl Into<Cow<'a, str>>) -> Self {
        self.session = Some(session.into());
        self
    }

    /// Items, oldest first, taken as viewed after any stored history. They are not stored.
    pub fn history<S: AsRef<str> + ?Sized + 'a>(mut self, items: impl IntoIterator<Item = &'a S>) -> Self {
        self.history = borrow_all(items);
        self
    }

    /// Items to find neighbours of. They are never returned themselves.
    pub fn similar_to<S: AsRef<str> + ?Sized + 'a>(mut self, items: impl IntoIterator<Item = &'a S>) -> Self {
        self.similar_to = borrow_all(items);
        self
    }

    /// Ranks only these items. An empty list gets an empty answer.
    pub fn candidates<S: AsRef<str> + ?Sized + 'a>(mut self, items: impl IntoIterator<Item = &'a S>) -> Self {
        self.candidates = Some(borrow_all(items));
        self
    }

    /// Never returns these items.
    pub fn exclude<S: AsRef<str> + ?Sized + 'a>(mut self, items: impl IntoIterator<Item = &'a S>) -> Self {
        self.exclude = borrow_all(items);
        self
    }

    /// How many items to return. The default is 10.
    #[inline]
    pub fn count(mut self, count: usize) -> Self {
        self.count = Some(count);
        self
    }

    /// How many items to skip first. Pages are stable while the data, the model and the seed are.
    #[inline]
    pub fn offset(mut self, offset: usize) -> Self {
        self.offset = offset;
        self
    }

    /// The moment of the query, in Unix seconds.
    #[inline]
    pub fn time(mut self, seconds: f64) -> Self {
        self.time = Some(seconds);
        self
    }

    /// The seed of the rules that draw at random.
    #[inline]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Attributes of the moment, as in [`Event::context`](crate::Event::context).
    pub fn context(mut self, context: impl Into<Json<'a>>) -> Self {
        self.context = Some(context.into());
        self
    }

    /// The rules: `slot`, `sources`, `relation`, `seen`, `filter`, `boost`, `limit_per`, `diversity`, `explore` and
    /// `explain`. The library compiles each text once.
    pub fn rules(mut self, rules: impl Into<Json<'a>>) -> Self {
        self.rules = Some(rules.into());
        self
    }

    /// The request for C, with its strings and lists in `arena`.
    #[inline]
    pub(crate) fn to_c(&self, arena: &mut Arena) -> Result<sys::recsys_request> {
        let candidates = self.candidates.as_deref().unwrap_or_default();
        Ok(sys::recsys_request {
            size: REQUEST_SIZE,
            flags: self.time.map_or(0, |_| sys::RECSYS_REQUEST_HAS_TIME)
                | self.count.map_or(0, |_| sys::RECSYS_REQUEST_HAS_COUNT)
                | self.candidates.as_ref().map_or(0, |_| sys::RECSYS_REQUEST_HAS_CANDIDATES),
            user: arena.optional("user", self.user.as_deref())?,
            session: arena.optional("session", self.session.as_deref())?,
            history: arena.list("history", &self.history)?,
            history_count: self.history.len() as u64,
            similar_to: arena.list("similar_to", &self.similar_to)?,
            similar_to_count: self.similar_to.len() as u64,
            candidates: arena.list("candidates", candidates)?,
            candidates_count: candidates.len() as u64,
            exclude: arena.list("exclude", &self.exclude)?,
            exclude_count: self.exclude.len() as u64,
            count: self.count.unwrap_or(0) as u64,
            offset: self.offset as u64,
            time: self.time.unwrap_or(0.0),
            seed: self.seed,
            context: arena.optional("context", self.context.as_ref().map(Json::as_str))?,
            rules: arena.optional("rules", self.rules.as_ref().map(Json::as_str))?,
        })
    }
}

fn borrow_all<'a, S: AsRef<str> + ?Sized + 'a>(items: impl IntoIterator<Item = &'a S>) -> Vec<&'a str> {
    items.into_iter().map(S::as_ref).collect()
}
