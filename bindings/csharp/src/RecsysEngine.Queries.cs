using System;
using System.Collections.Generic;
using Recsys.Interop;
using static Recsys.Interop.Native;
using static Recsys.Interop.Returns;

namespace Recsys
{
    public sealed unsafe partial class RecsysEngine
    {
        private enum Query { Recommend, Predict }

        /// <summary>Answers on the calling thread, trained or not, for known and unknown users alike.</summary>
        /// <param name="request">The question.</param>
        /// <param name="reuse">An answer to fill and return, in place of a new one. A failure leaves it empty.</param>
        public RecsysAnswer Recommend(in RecsysRequest request, RecsysAnswer? reuse = null) =>
            AnswerOne(Query.Recommend, request, reuse ?? new RecsysAnswer());

        /// <summary>Answers all the requests from one state of the data, on the engine's threads.</summary>
        /// <param name="requests">The questions.</param>
        /// <param name="reuse">Answers to fill. The array itself is returned if it has the right length.</param>
        public RecsysAnswer[] RecommendBatch(IReadOnlyList<RecsysRequest> requests, RecsysAnswer[]? reuse = null) =>
            AnswerAll(Query.Recommend, requests, reuse ?? Array.Empty<RecsysAnswer>());

        /// <summary>Predicts a rating, as the score, for each of the request's candidates, in their order.</summary>
        /// <inheritdoc cref="Recommend" path="/param"/>
        public RecsysAnswer Predict(in RecsysRequest request, RecsysAnswer? reuse = null) =>
            AnswerOne(Query.Predict, request, reuse ?? new RecsysAnswer());

        /// <summary>Predicts for all the requests from one state of the data, on the engine's threads.</summary>
        /// <inheritdoc cref="RecommendBatch" path="/param"/>
        public RecsysAnswer[] PredictBatch(IReadOnlyList<RecsysRequest> requests, RecsysAnswer[]? reuse = null) =>
            AnswerAll(Query.Predict, requests, reuse ?? Array.Empty<RecsysAnswer>());

        /// <summary>Refuses rules that a query would refuse, and reports how the others meet the catalogue.</summary>
        public string CheckRules(string rules)
        {
            using var arguments = new Arguments();
            byte* json = arguments.Required(rules, nameof(rules));
            return Report(recsys_check_rules(Handle, json, out var report, out var error), report, error);
        }

        private RecsysAnswer AnswerOne(Query query, in RecsysRequest request, RecsysAnswer answer)
        {
            answer.Clear();
            byte* stack = stackalloc byte[Arguments.StackBytes];
            using var arguments = new Arguments(stack);
            Request converted;
            arguments.Convert(request, &converted);

            IntPtr result = ThreadResult.Get();
            RecsysStatus status = query == Query.Recommend
                ? recsys_recommend(Handle, &converted, result, out var error)
                : recsys_predict(Handle, &converted, result, out error);
            Check(status, error);
            ThreadResult.Read(result, answer);
            return answer;
        }

        private RecsysAnswer[] AnswerAll(Query query, IReadOnlyList<RecsysRequest> requests, RecsysAnswer[] answers)
        {
            foreach (RecsysAnswer? answer in answers) answer?.Clear();
            using var arguments = new Arguments();
            Request* array = arguments.Requests(requests, out int count);
            Array.Resize(ref answers, count);

            IntPtr result = ThreadResult.Get();
            RecsysStatus status = query == Query.Recommend
                ? recsys_recommend_batch(Handle, array, (ulong)count, (ulong)sizeof(Request), result, out var error)
                : recsys_predict_batch(Handle, array, (ulong)count, (ulong)sizeof(Request), result, out error);
            Check(status, error);
            ThreadResult.Read(result, answers);
            return answers;
        }
    }
}
