// Libraries of which graphlint knows only that they are not the user's. Any other installed package, such as an
// inference server, counts as the user's.
#include "model/frameworks/framework.h"

namespace graphlint::model::frameworks {

const Framework& python_libraries() {
  static const Framework kFramework{
      .packages = {"numpy", "numba", "numba_cuda", "cuda", "nvidia", "IPython", "ipykernel"},
      .namespaces = {"pybind11::"}};
  return kFramework;
}

}  // namespace graphlint::model::frameworks
