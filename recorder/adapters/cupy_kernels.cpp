#include "recorder/adapters/cupy_kernels.h"

#include "recorder/adapters/cupy_source.h"
#include "recorder/core/python.h"
#include "recorder/core/session.h"

namespace graphlint::recorder::cupy {

// The function that loads a module takes the source first, whether it compiles it or finds it in the cache.
KernelDeclarations declare_loaded_kernels() {
  if (!python::innermost_frame().file.ends_with("cupy/cuda/compiler.py")) return {};
  std::vector<python::Object*> sources;
  python::find_receivers([](std::string_view function) { return function == "_compile_with_cache_cuda"; }, sources);
  if (!sources.empty() && python::derives_from(sources.front(), "str"))
    return read_source(python::text_of(sources.front()));
  report_blind_spot("this CuPy's compiler is not recognised, so its kernels' inputs and outputs are not known");
  return {};
}

}  // namespace graphlint::recorder::cupy
