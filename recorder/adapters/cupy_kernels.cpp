#include "recorder/adapters/cupy_kernels.h"

#include "recorder/adapters/cupy_source.h"
#include "recorder/core/python_objects.h"
#include "recorder/core/session.h"

namespace graphlint::recorder::cupy {
namespace {

// The function that loads a module has its source, whether it compiled it or found it in the cache.
KernelDeclarations kernels_being_compiled() {
  python::Inspection python;
  return read_source(python.text(python.local("source")).value_or(""));
}

}  // namespace

KernelDeclarations declare_loaded_kernels() {
  if (!python::innermost_frame().file.ends_with("cupy/cuda/compiler.py")) return {};
  KernelDeclarations kernels = kernels_being_compiled();
  if (const Recording recording; recording && kernels.empty())
    report_blind_spot("a CuPy kernel's signature could not be read, so what it does with its arguments is not known");
  return kernels;
}

}  // namespace graphlint::recorder::cupy
