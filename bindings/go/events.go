package recsys

// #include "abi.h"
import "C"

import "time"

// An Event is something that a user did. It needs a User or a Session, and an Item unless it is a search. One with both
// gives that session's anonymous events to the user.
type Event struct {
	User    string
	Session string
	Item    string
	// Type is view, click, play, rate, review, like, cart, purchase, impression, search, dislike, return, or one that
	// was declared with [Engine.Configure]. The default is "rate" with a rating, and "view" without.
	Type    string
	Text    string // a review, or the words of a search
	Context Object // attributes of the moment, such as the device

	// With a Source, such as a queue's partition, an event is skipped if its Sequence is at or below the highest that
	// was stored for that source. So a replay counts once.
	Source   string
	Sequence uint64

	Time   time.Time // by default, an added event happens now, and an imported one is untimed
	Value  float64   // an amount, never negative: seconds watched, a quantity
	Rating float64   // within the setting "rating_scale"

	Untimed   bool // the time is unknown
	HasValue  bool // a Value of zero is meant
	HasRating bool // a Rating of zero is meant
}

func (c *call) event(from *Event, to *C.recsys_event) {
	to.user = c.optional("user", from.User)
	to.session = c.optional("session", from.Session)
	to.item = c.optional("item", from.Item)
	to._type = c.optional("type", from.Type)
	to.text = c.optional("text", from.Text)
	to.context = c.object("context", from.Context)
	to.source = c.optional("source", from.Source)
	to.sequence = C.uint64_t(from.Sequence)
	to.time = C.double(unixSeconds(from.Time))
	to.value = C.double(from.Value)
	to.rating = C.double(from.Rating)
	to.flags = flagIf(!from.Time.IsZero(), C.RECSYS_EVENT_HAS_TIME) |
		flagIf(from.HasValue, C.RECSYS_EVENT_HAS_VALUE) |
		flagIf(from.HasRating, C.RECSYS_EVENT_HAS_RATING) |
		flagIf(from.Untimed, C.RECSYS_EVENT_UNTIMED)
}

// AddEvents stores all the events or none, and the next query reflects them. Each call syncs the disk, so add in
// batches. It skips replays, late events of forgotten users, and events older than the setting "retain_days".
func (e *Engine) AddEvents(events ...Event) (skipped int, err error) {
	c := e.begin()
	defer c.end()
	var count C.uint64_t
	converted := convertRows(c, events, ErrInvalidData, (*call).event)
	err = c.do(func() C.recsys_status {
		return C.recsys_add_events(c.engine, converted, length(events), C.sizeof_recsys_event, &count, &c.failure)
	})
	return int(count), err
}
