use std::borrow::Borrow;

use crate::call::{call, call_for_report};
use crate::marshal::c_array;
use crate::request::REQUEST_SIZE;
use crate::{Answer, Answers, Engine, Json, OwnedAnswer, Request, Result, Value, sys};

#[derive(Clone, Copy)]
enum Query {
    Recommend,
    Predict,
}

/// Queries. They wait neither for writes, nor for training, nor for the disk.
impl Engine {
    /// Answers on the calling thread, trained or not, for known and unknown users alike.
    #[inline]
    pub fn recommend(&self, request: &Request<'_>) -> Result<OwnedAnswer> {
        let mut answers = Answers::new();
        self.recommend_into(request, &mut answers)?;
        Ok(OwnedAnswer(answers))
    }

    /// As [`recommend`](Self::recommend), in the memory of `answers`.
    #[inline]
    pub fn recommend_into<'r>(&self, request: &Request<'_>, answers: &'r mut Answers) -> Result<&'r Answer> {
        self.ask(Query::Recommend, request, answers)
    }

    /// Answers all the requests from one state of the data, on the engine's threads.
    pub fn recommend_batch<'a>(&self, requests: impl IntoIterator<Item: Borrow<Request<'a>>>) -> Result<Answers> {
        let mut answers = Answers::new();
        self.recommend_batch_into(requests, &mut answers)?;
        Ok(answers)
    }

    /// As [`recommend_batch`](Self::recommend_batch), in the memory of `answers`.
    pub fn recommend_batch_into<'a>(
        &self,
        requests: impl IntoIterator<Item: Borrow<Request<'a>>>,
        answers: &mut Answers,
    ) -> Result<()> {
        self.ask_all(Query::Recommend, requests, answers)
    }

    /// Predicts a rating for each of the request's candidates, in their order. The slot's model must predict ratings.
    pub fn predict(&self, request: &Request<'_>) -> Result<OwnedAnswer> {
        let mut answers = Answers::new();
        self.predict_into(request, &mut answers)?;
        Ok(OwnedAnswer(answers))
    }

    /// As [`predict`](Self::predict), in the memory of `answers`.
    pub fn predict_into<'r>(&self, request: &Request<'_>, answers: &'r mut Answers) -> Result<&'r Answer> {
        self.ask(Query::Predict, request, answers)
    }

    /// Predicts for all the requests from one state of the data, on the engine's threads.
    pub fn predict_batch<'a>(&self, requests: impl IntoIterator<Item: Borrow<Request<'a>>>) -> Result<Answers> {
        let mut answers = Answers::new();
        self.predict_batch_into(requests, &mut answers)?;
        Ok(answers)
    }

    /// As [`predict_batch`](Self::predict_batch), in the memory of `answers`.
    pub fn predict_batch_into<'a>(
        &self,
        requests: impl IntoIterator<Item: Borrow<Request<'a>>>,
        answers: &mut Answers,
    ) -> Result<()> {
        self.ask_all(Query::Predict, requests, answers)
    }

    /// Refuses rules that a query would refuse, and reports how the others fit the catalogue as it is now.
    pub fn check_rules<'j>(&self, rules: impl Into<Json<'j>>) -> Result<Value> {
        let rules = rules.into().into_c("rules")?;
        // SAFETY: the arguments outlive the call.
        call_for_report(|report, error| unsafe { sys::recsys_check_rules(self.raw, rules.as_ptr(), report, error) })
    }

    fn ask<'r>(&self, query: Query, request: &Request<'_>, answers: &'r mut Answers) -> Result<&'r Answer> {
        answers.fill(|arena, result| {
            let request = request.to_c(arena)?;
            // SAFETY: the request and its arena outlive the call, and the result is ours alone.
            call(|error| unsafe {
                match query {
                    Query::Recommend => sys::recsys_recommend(self.raw, &request, result, error),
                    Query::Predict => sys::recsys_predict(self.raw, &request, result, error),
                }
            })?;
            Ok(1)
        })?;
        Ok(&answers[0])
    }

    fn ask_all<'a>(
        &self,
        query: Query,
        requests: impl IntoIterator<Item: Borrow<Request<'a>>>,
        answers: &mut Answers,
    ) -> Result<()> {
        let function = match query {
            Query::Recommend => sys::recsys_recommend_batch,
            Query::Predict => sys::recsys_predict_batch,
        };
        answers.fill(|arena, result| {
            let requests = c_array("requests", requests, |request| request.borrow().to_c(arena))?;
            // SAFETY: the requests and their arena outlive the call, and the result is ours alone.
            call(|error| unsafe {
                function(self.raw, requests.as_ptr(), requests.len() as u64, REQUEST_SIZE, result, error)
            })?;
            Ok(requests.len())
        })
    }
}
