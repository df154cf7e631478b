#include "models/table.hpp"

#include "base/immortal.hpp"
#include "models/item_search.hpp"

namespace recsys::models {

// A model is one file that defines its function, and one row here.
Kind automatic();
Kind popular();
Kind item_knn();
Kind session_knn();
Kind content();
Kind ease();
Kind sparse_ease();
Kind als();
Kind low_pass();
Kind bpr();
Kind fism();
Kind mf();
Kind svdpp();
Kind bpmf();
Kind gmf();
Kind mlp();
Kind neumf();
Kind autoencoder();
Kind cdae();
Kind autorec();
Kind mult_dae();
Kind mult_vae();
Kind time_svdpp();
Kind rrn();
Kind gru4rec();
Kind narm();
Kind sasrec();
Kind a3ncf();
Kind hss();
Kind youtube();
Kind ensemble();

namespace {

/// For a model that recommends through VectorModel's search.
Kind indexed(Kind kind) {
  kind.options.push_back(recall_option());
  return kind;
}

}  // namespace

std::span<const Kind> all_kinds() {
  // clang-format off
  static const auto& kinds = immortal(std::vector<Kind>{
      automatic(),
      popular(), item_knn(), session_knn(), content(), ease(), sparse_ease(), indexed(als()), indexed(low_pass()),
      indexed(bpr()), indexed(fism()), indexed(mf()), indexed(svdpp()), indexed(bpmf()),
      indexed(gmf()), indexed(mlp()), indexed(neumf()),
      indexed(autoencoder()), indexed(cdae()), indexed(autorec()), indexed(mult_dae()), indexed(mult_vae()),
      indexed(time_svdpp()), rrn(),
      indexed(gru4rec()), indexed(narm()), indexed(sasrec()),
      a3ncf(), hss(),
      indexed(youtube()), ensemble(),
  });
  // clang-format on
  return kinds;
}

const Kind& find_kind(const Json& name) {
  std::vector<std::string_view> names;
  for (const Kind& kind : all_kinds()) names.push_back(kind.name);
  return all_kinds()[choose(name, "model", names)];
}

}  // namespace recsys::models
