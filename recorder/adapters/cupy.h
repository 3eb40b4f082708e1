// CuPy's device and pinned memory pools.
#pragma once

namespace graphlint::recorder::cupy {

// Called, with the GIL held, whenever Python looks up an extension module's init function.
void on_extension_load(const char* init_function);

bool is_imported();

}  // namespace graphlint::recorder::cupy
