#include "models/table.hpp"

#include "base/immortal.hpp"

namespace recsys::models {

// A model is one file that defines its function, and one row here.
Kind popular();
Kind item_knn();
Kind session_knn();
Kind content();
Kind ease();
Kind als();
Kind bpr();
Kind fism();
Kind mf();
Kind svdpp();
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

std::span<const Kind> all_kinds() {
  // clang-format off
  static const auto& kinds = immortal(std::vector<Kind>{
      popular(), item_knn(), session_knn(), content(), ease(), als(),
      bpr(), fism(), mf(), svdpp(),
      gmf(), mlp(), neumf(),
      autoencoder(), cdae(), autorec(), mult_dae(), mult_vae(),
      time_svdpp(), rrn(),
      gru4rec(), narm(), sasrec(),
      a3ncf(),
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
