package recsys

/*
#include <stdbool.h>

#include "abi.h"

typedef struct {
  recsys_status status;
  recsys_error* failure;
  const recsys_answer* answer;
} outcome;

// Asks and fetches the answer in one crossing from Go.
static outcome ask(bool predict, recsys_engine* engine, const recsys_request* request, recsys_result* result) {
  outcome out;
  out.status = (predict ? recsys_predict : recsys_recommend)(engine, request, result, &out.failure);
  out.answer = recsys_result_answer(result, 0);
  return out;
}

static recsys_status ask_batch(bool predict, recsys_engine* engine, const recsys_request* requests, uint64_t count,
                               recsys_result* result, const recsys_answer** answers, recsys_error** failure) {
  const recsys_status status = (predict ? recsys_predict_batch : recsys_recommend_batch)(
      engine, requests, count, sizeof *requests, result, failure);
  for (uint64_t i = 0; i < count; ++i) answers[i] = recsys_result_answer(result, i);
  return status;
}
*/
import "C"

import (
	"time"
	"unsafe"
)

// A Request is a question. Every field may be zero. Ids that the engine does not know are ignored, and counted.
type Request struct {
	User      string
	Session   string
	History   []string // items, oldest first, taken as viewed after any stored history; not stored
	SimilarTo []string // items to find neighbours of; they are never returned themselves
	// Candidates are the only items to rank. Nil means the whole catalogue, while an empty slice gets an empty answer.
	Candidates []string
	Exclude    []string  // items never to return
	Count      int       // 0 is the default, 10
	Offset     int       // how many to skip first
	Time       time.Time // the moment of the query
	Seed       uint64    // for rules that draw at random
	Context    Object    // attributes of the moment, as in Event
	// Rules filter, boost, diversify and explain: {"filter": {"price": {"$lt": 20}}, "limit_per": {"brand": 2}}. The
	// library compiles each distinct string once.
	Rules JSON
}

func (c *call) request(from *Request, to *C.recsys_request) {
	to.size = C.sizeof_recsys_request
	to.flags = flagIf(!from.Time.IsZero(), C.RECSYS_REQUEST_HAS_TIME) |
		flagIf(from.Candidates != nil, C.RECSYS_REQUEST_HAS_CANDIDATES)
	to.user = c.optional("user", from.User)
	to.session = c.optional("session", from.Session)
	to.history, to.history_count = c.list("history", from.History), length(from.History)
	to.similar_to, to.similar_to_count = c.list("similar_to", from.SimilarTo), length(from.SimilarTo)
	to.candidates, to.candidates_count = c.list("candidates", from.Candidates), length(from.Candidates)
	to.exclude, to.exclude_count = c.list("exclude", from.Exclude), length(from.Exclude)
	to.count = c.unsigned("count", from.Count)
	to.offset = c.unsigned("offset", from.Offset)
	to.time = C.double(unixSeconds(from.Time))
	to.seed = C.uint64_t(from.Seed)
	to.context = c.object("context", from.Context)
	to.rules = c.optional("rules", string(from.Rules))
}

// Recommend answers a request, trained or not, for known and unknown users alike.
func (e *Engine) Recommend(request Request) (Answer, error) { return e.ask(false, &request) }

// RecommendBatch answers all the requests from one state of the data, on the engine's threads.
func (e *Engine) RecommendBatch(requests []Request) ([]Answer, error) {
	return e.askBatch(false, requests)
}

// Predict answers with the request's Candidates, in their order, each scored by its predicted rating. A slot whose
// model does not predict ratings is [ErrNotFound].
func (e *Engine) Predict(request Request) (Answer, error) { return e.ask(true, &request) }

// PredictBatch is [Engine.Predict] for many requests, as in [Engine.RecommendBatch].
func (e *Engine) PredictBatch(requests []Request) ([]Answer, error) {
	return e.askBatch(true, requests)
}

func (e *Engine) ask(predict C.bool, request *Request) (answer Answer, err error) {
	c := e.begin()
	defer c.end()
	c.prepareResult()
	converted := &array[C.recsys_request](&c.arena, 1)[0]
	c.request(request, converted)
	var out C.outcome
	err = c.do(func() C.recsys_status {
		out = C.ask(predict, c.engine, converted, c.result)
		c.failure = out.failure
		return out.status
	})
	if err == nil {
		err = c.readAnswer(out.answer, &answer)
		c.trimResult(len(answer.Items))
	}
	return answer, err
}

func (e *Engine) askBatch(predict C.bool, requests []Request) ([]Answer, error) {
	c := e.begin()
	defer c.end()
	c.prepareResult()
	converted := convertRows(c, requests, ErrInvalidArgument, (*call).request)
	found := array[*C.recsys_answer](&c.arena, len(requests))
	err := c.do(func() C.recsys_status {
		return C.ask_batch(predict, c.engine, converted, length(requests), c.result, unsafe.SliceData(found), &c.failure)
	})
	if err != nil {
		c.freeResult()
		return nil, err
	}
	answers, size := make([]Answer, len(requests)), len(requests)
	for i := range answers {
		if err := c.readAnswer(found[i], &answers[i]); err != nil {
			return nil, err
		}
		size += len(answers[i].Items)
	}
	c.trimResult(size)
	return answers, nil
}

// prepareResult makes the result at a call's first query. A failure sticks, like any other.
func (c *call) prepareResult() {
	if c.result == nil {
		_ = c.do(func() C.recsys_status { return C.recsys_result_create(&c.result, &c.failure) })
	}
}

// trimResult frees a result that has held very many items, since it never shrinks and a busy pool never lets it go.
func (c *call) trimResult(items int) {
	const mostKeptItems = 100_000
	if items > mostKeptItems {
		c.freeResult()
	}
}

// A RulesReport says how rules fit the catalogue.
type RulesReport struct {
	Items    int64   `json:"items"`
	Passing  int64   `json:"passing"` // how many of the items pass the filter
	Boosted  []int64 `json:"boosted"` // how many each boost applies to
	Warnings []struct {
		Place   string `json:"place"`
		Message string `json:"message"`
	} `json:"warnings"` // of attributes that no item has, and of types that none holds there
	Report
}

// CheckRules refuses rules that a query would refuse, and checks the others against the catalogue as it is now.
func (e *Engine) CheckRules(rules JSON) (*RulesReport, error) {
	c := e.begin()
	defer c.end()
	encoded := c.optional("rules", string(rules))
	return doReport[RulesReport](c, func() C.recsys_status {
		return C.recsys_check_rules(c.engine, encoded, &c.output, &c.failure)
	})
}
