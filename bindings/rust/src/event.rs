use std::borrow::{Borrow, Cow};

use crate::marshal::{Arena, blame_data, c_array};
use crate::{Json, Result, sys};

/// Something that a user did. It needs a user or a session, and an item unless it is a search.
///
/// It borrows a `&str` and keeps a `String`, so an `Event<'static>` can be stored or sent to another thread.
///
/// ```
/// let event = recsys::Event::new().user("ann").item(format!("sku-{}", 17)).event_type("purchase").value(2.0);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Event<'a> {
    user: Option<Cow<'a, str>>,
    session: Option<Cow<'a, str>>,
    item: Option<Cow<'a, str>>,
    event_type: Option<Cow<'a, str>>,
    text: Option<Cow<'a, str>>,
    context: Option<Json<'a>>,
    source: Option<Cow<'a, str>>,
    sequence: u64,
    time: Option<f64>,
    value: Option<f64>,
    rating: Option<f64>,
    untimed: bool,
}

impl<'a> Event<'a> {
    /// An event with nothing set.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Who did it.
    pub fn user(mut self, user: impl Into<Cow<'a, str>>) -> Self {
        self.user = Some(user.into());
        self
    }

    /// The visit. An event with both a user and a session gives that session's anonymous events to the user.
    pub fn session(mut self, session: impl Into<Cow<'a, str>>) -> Self {
        self.session = Some(session.into());
        self
    }

    /// What it was done to.
    pub fn item(mut self, item: impl Into<Cow<'a, str>>) -> Self {
        self.item = Some(item.into());
        self
    }

    /// The `type`: a built-in one, such as `purchase`, or one that [`configure`](crate::Engine::configure) declared.
    /// The default is `rate` with a rating, and `view` without.
    pub fn event_type(mut self, name: impl Into<Cow<'a, str>>) -> Self {
        self.event_type = Some(name.into());
        self
    }

    /// A review, or the words of a search.
    pub fn text(mut self, text: impl Into<Cow<'a, str>>) -> Self {
        self.text = Some(text.into());
        self
    }

    /// Attributes of the moment, as a flat object: `{"device": "phone"}`.
    pub fn context(mut self, context: impl Into<Json<'a>>) -> Self {
        self.context = Some(context.into());
        self
    }

    /// Where the event came from, such as a queue's partition.
    pub fn source(mut self, source: impl Into<Cow<'a, str>>) -> Self {
        self.source = Some(source.into());
        self
    }

    /// The event's place in its source. One at or below the highest stored is skipped, so a replay counts once.
    #[inline]
    pub fn sequence(mut self, sequence: u64) -> Self {
        self.sequence = sequence;
        self
    }

    /// When it happened, in Unix seconds. Without it, an added event happens now, and an imported one is untimed.
    #[inline]
    pub fn time(mut self, seconds: f64) -> Self {
        self.time = Some(seconds);
        self
    }

    /// An amount, never negative: seconds watched, hours played, a quantity.
    #[inline]
    pub fn value(mut self, value: f64) -> Self {
        self.value = Some(value);
        self
    }

    /// A rating within the setting `rating_scale`.
    #[inline]
    pub fn rating(mut self, rating: f64) -> Self {
        self.rating = Some(rating);
        self
    }

    /// Says that the time is unknown.
    #[inline]
    pub fn untimed(mut self) -> Self {
        self.untimed = true;
        self
    }

    #[inline]
    fn to_c(&self, arena: &mut Arena) -> Result<sys::recsys_event> {
        let flag = |is_set: bool, flag: u64| if is_set { flag } else { 0 };
        Ok(sys::recsys_event {
            user: arena.optional("user", self.user.as_deref())?,
            session: arena.optional("session", self.session.as_deref())?,
            item: arena.optional("item", self.item.as_deref())?,
            r#type: arena.optional("type", self.event_type.as_deref())?,
            text: arena.optional("text", self.text.as_deref())?,
            context: arena.optional("context", self.context.as_ref().map(Json::as_str))?,
            source: arena.optional("source", self.source.as_deref())?,
            sequence: self.sequence,
            time: self.time.unwrap_or(0.0),
            value: self.value.unwrap_or(0.0),
            rating: self.rating.unwrap_or(0.0),
            flags: flag(self.time.is_some(), sys::RECSYS_EVENT_HAS_TIME)
                | flag(self.value.is_some(), sys::RECSYS_EVENT_HAS_VALUE)
                | flag(self.rating.is_some(), sys::RECSYS_EVENT_HAS_RATING)
                | flag(self.untimed, sys::RECSYS_EVENT_UNTIMED),
        })
    }
}

pub(crate) const EVENT_SIZE: u64 = size_of::<sys::recsys_event>() as u64;

/// The events for C, with their strings in `arena`.
pub(crate) fn c_events<'a>(
    events: impl IntoIterator<Item: Borrow<Event<'a>>>,
    arena: &mut Arena,
) -> Result<Vec<sys::recsys_event>> {
    c_array("events", events, |event| event.borrow().to_c(arena).map_err(blame_data))
}
