package recsys

// #include "abi.h"
import "C"

// A Row is an item or a user.
type Row struct {
	ID string `json:"id"`
	// Attributes are strings, numbers, booleans and lists of strings. A put merges them into those that are stored, and
	// a nil value removes its key.
	Attributes Object `json:"attributes"`
	// Merged lists the ids that were merged into a user. A put ignores it.
	Merged []string `json:"merged,omitempty"`
}

func (c *call) rows(rows []Row) *C.recsys_attributes {
	return convertRows(c, rows, ErrInvalidData, func(c *call, from *Row, to *C.recsys_attributes) {
		to.id = c.string("id", from.ID)
		to.attributes = c.object("attributes", from.Attributes)
	})
}

// PutItems writes all the rows or none. An item that is put joins the catalogue.
func (e *Engine) PutItems(rows ...Row) error {
	c := e.begin()
	defer c.end()
	converted := c.rows(rows)
	return c.do(func() C.recsys_status {
		return C.recsys_put_items(c.engine, converted, length(rows), C.sizeof_recsys_attributes, &c.failure)
	})
}

// PutUsers writes all the rows or none.
func (e *Engine) PutUsers(rows ...Row) error {
	c := e.begin()
	defer c.end()
	converted := c.rows(rows)
	return c.do(func() C.recsys_status {
		return C.recsys_put_users(c.engine, converted, length(rows), C.sizeof_recsys_attributes, &c.failure)
	})
}

// A RemoveReport is the outcome of [Engine.RemoveItems].
type RemoveReport struct {
	Items int64 `json:"items"` // that were in the catalogue
	Report
}

// RemoveItems takes items out of the catalogue until they are put again. Their events and attributes stay.
func (e *Engine) RemoveItems(items ...string) (*RemoveReport, error) {
	c := e.begin()
	defer c.end()
	ids := c.idRows("items", items)
	return doReport[RemoveReport](c, func() C.recsys_status {
		return C.recsys_remove_items(c.engine, ids, length(items), &c.output, &c.failure)
	})
}

// A MergeReport is the outcome of [Engine.MergeUsers].
type MergeReport struct {
	Users  int64 `json:"users"`  // that were not merged before
	Events int64 `json:"events"` // that they brought
	Report
}

// MergeUsers makes users other ids of the user into, for good.
func (e *Engine) MergeUsers(users []string, into string) (*MergeReport, error) {
	c := e.begin()
	defer c.end()
	ids, target := c.idRows("users", users), c.string("into", into)
	return doReport[MergeReport](c, func() C.recsys_status {
		return C.recsys_merge_users(c.engine, ids, length(users), target, &c.output, &c.failure)
	})
}

// A ForgetReport counts what [Engine.ForgetUsers] erased.
type ForgetReport struct {
	Users    int64 `json:"users"`
	Sessions int64 `json:"sessions"`
	Events   int64 `json:"events"`
	// Done says that no trace is left in the file. If not, the users are hidden all the same: call again to finish.
	Done bool `json:"done"`
	Report
}

// ForgetUsers erases users: their ids, sessions, events and attributes, and their rows in every stored model.
func (e *Engine) ForgetUsers(users ...string) (*ForgetReport, error) {
	c := e.begin()
	defer c.end()
	ids := c.idRows("users", users)
	return doReport[ForgetReport](c, func() C.recsys_status {
		return C.recsys_forget_users(c.engine, ids, length(users), &c.output, &c.failure)
	})
}
