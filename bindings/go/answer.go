package recsys

// #include "abi.h"
import "C"

import (
	"slices"
	"strings"
	"unsafe"
)

// An Answer is ordinary Go memory, and stays valid whatever the engine does next.
type Answer struct {
	Items        []ScoredItem `json:"items"` // best first, and distinct
	Slot         string       `json:"slot"`
	ModelVersion uint64       `json:"model_version"` // 0 if the slot holds no model
	UnknownIDs   int          `json:"unknown_ids"`   // how many ids of the request were ignored
}

// A ScoredItem is one place in an answer.
type ScoredItem struct {
	Item        string       `json:"item"`
	Score       float64      `json:"score"`                 // higher is better; scores compare only within one source
	Source      string       `json:"source"`                // the model's name, or a fallback such as "trending"
	Explanation *Explanation `json:"explanation,omitempty"` // nil unless the rule "explain" asks for it
}

// An Explanation says why an item is in an answer.
type Explanation struct {
	Because []struct {
		Item   string  `json:"item"`
		Weight float64 `json:"weight"`
	} `json:"because"` // the items of the history that led to it
	Boosts []struct {
		Name   string  `json:"name"`
		Weight float64 `json:"weight"`
	} `json:"boosts"`
	Aspects []struct {
		Words  []string `json:"words"`
		Weight float64  `json:"weight"`
	} `json:"aspects,omitempty"` // from a3ncf
	Text      string `json:"text,omitempty"`      // from hss
	Generated bool   `json:"generated,omitempty"` // a model wrote Text
	Report
}

func itemAt(answer *C.recsys_answer, index int) *C.recsys_item {
	return (*C.recsys_item)(unsafe.Add(unsafe.Pointer(answer.items), index*int(answer.item_size)))
}

// readAnswer copies an answer in two allocations: one for the items, and one for all their ids.
func (w *workspace) readAnswer(from *C.recsys_answer, to *Answer) (err error) {
	items := make([]ScoredItem, from.count)
	size := 0
	for i := range items {
		size += int(itemAt(from, i).item_length)
	}
	var ids strings.Builder // Unlike make, it does not clear its memory first.
	ids.Grow(size)

	var lastSource *C.char
	var source string
	for i := range items {
		found, item := itemAt(from, i), &items[i]
		start := ids.Len()
		ids.Write(unsafe.Slice((*byte)(unsafe.Pointer(found.item)), found.item_length))
		item.Item = ids.String()[start:]
		if found.source != lastSource {
			lastSource, source = found.source, w.names.intern(found.source)
		}
		item.Source, item.Score = source, float64(found.score)
		if found.explanation != nil {
			if item.Explanation, err = decodeReport[Explanation](found.explanation); err != nil {
				return err
			}
		}
	}
	*to = Answer{items, w.names.intern(from.slot), uint64(from.model_version), int(from.unknown_ids)}
	return nil
}

// recentNames are the slots and sources of the latest answers, which later ones share rather than copy.
type recentNames [8]string

func (names *recentNames) intern(name *C.char) string {
	borrowed := view(name)
	if i := slices.Index(names[:], borrowed); i >= 0 {
		return names[i]
	}
	copy(names[1:], names[:])
	names[0] = strings.Clone(borrowed)
	return names[0]
}
