#include "recorder/adapters/cupy_source.h"

#include <doctest/doctest.h>

#include "tests/recorder/declarations.h"

namespace graphlint::test {
namespace {

using recorder::cupy::read_source;

std::string kernel_with(const std::string& parameters, const std::string& body) {
  return "extern \"C\" __global__ void k(" + parameters + ") {" + body + "}\n";
}

std::string declared(const std::string& parameters, const std::string& body = "") {
  return spelled(read_source(kernel_with(parameters, body)).at("k"));
}

}  // namespace

TEST_CASE("a ufunc reads its inputs and its mask, and writes its outputs") {
  CHECK(declared("const CArray<float, 1, 1, 1> _raw_in0, const float in1, CArray<bool, 1, 1, 1> _raw__where, "
                 "CArray<float, 1, 1, 1> _raw_out0, CIndexer<1, 1> _ind",
                 "if (!_raw__where[_ind.get()]) continue; const float in0(_raw_in0[_ind.get()]); float out0;"
                 "out0 = in0 + in1; _raw_out0[_ind.get()] = out0;") == "in0:r in1:- _where:r out0:w _ind:-");
}

TEST_CASE("an elementwise kernel's output is also read unless it is only assigned to") {
  const auto with_operation = [](const std::string& operation) {
    return declared("CArray<int, 1, 1, 1> _raw_y, CIndexer<1, 1> _ind", "T &y = _raw_y[_ind.get()];" + operation);
  };
  CHECK(with_operation("y = 1; // y is set") == "y:w _ind:-");
  CHECK(with_operation("y += 1;") == "y:rw _ind:-");
  CHECK(with_operation("if (y == 1) y = 2;") == "y:rw _ind:-");
}

TEST_CASE("an elementwise kernel indexes its raw arrays itself") {
  CHECK(declared("const CArray<int, 1, 1, 1> a, CArray<int, 1, 1, 1> b, CArray<int, 1, 1, 1> c, CIndexer<1, 1> _ind",
                 "b[a[i]] = 1; atomicAdd(&c[i], 1);") == "a:r[] b:w[] c:rw[] _ind:-");
}

TEST_CASE("a reduction reads its input and writes its output, with CUB too") {
  CHECK(declared("const CArray<int, 1, 1, 1> _raw_in0, CArray<int, 0, 1, 1> _raw_out0, CIndexer<1, 1> _in_ind",
                 "T in0 = _raw_in0[_in_ind.get()]; T &out0 = _raw_out0[0]; (out0 = in0);") == "in0:r out0:w _in_ind:-");
  CHECK(declared("const void* _raw_in0, void* _raw_out0, const int _segment_size",
                 "T* _out0 = static_cast<T*>(_raw_out0); T& out0 = *(_out0 + 1); out0 = 0;") ==
        "in0:r out0:w _segment_size:-");
}

TEST_CASE("a fused kernel's arrays have no direction, since none is const") {
  CHECK(declared("CArray<int, 1, 1, 1> a, CArray<int, 1, 1, 1> b", "b[i] = a[i];") == "a:? b:?");
}

TEST_CASE("a raw kernel reads a pointer to const that it follows") {
  CHECK(declared("const float* __restrict__ a, float const* b, float* const c, const float** d",
                 "*c = a[0] + *b + *d[0];") == "a:r b:r c:? d:?");
  CHECK(declared("const int* begin, const int* end", "while (begin != end) use(*begin++);") == "begin:r end:?");
  const std::string neighbour = "__device__ int first(const int* a) { return a[0]; }";
  CHECK(spelled(read_source(kernel_with("const int* a", "") + neighbour).at("k")) == "a:?");
  CHECK(declared("const int* a", "const_cast<int*>(a)[0] = 1;") == "a:?");
}

TEST_CASE("whatever could hold an address has an unknown direction") {
  CHECK(declared("unsigned long long a, long long int b, std::size_t c, Table d, unsigned e, double f") ==
        "a:? b:? c:? d:? e:- f:-");
}

TEST_CASE("declarations end where the preprocessor may change a signature") {
  CHECK(declared("int a, PARAMETERS, int b") == "a:-");
  CHECK(declared("int a,\n#if WIDE\nint b,\n#endif\nint c") == "a:-");
  const auto twice = read_source(kernel_with("int a, int b", "") + "#else\n" + kernel_with("int a, float* b", ""));
  CHECK(spelled(twice.at("k")) == "a:-");
}

TEST_CASE("only definitions are kernels") {
  const auto kernels = read_source(
      "/* __global__ void commented(int a) {} */ __global__ void promised(int a);"
      "const char* text = \"__global__ void quoted(int a) {}\";"
      "__global__ void __launch_bounds__(256) bounded(int a) {}");
  REQUIRE(kernels.size() == 1);
  CHECK(spelled(kernels.at("bounded")) == "a:-");
}

TEST_CASE("source that is cut off before the body, or is all brackets, has no kernel") {
  const std::string text = kernel_with("const CArray<int, 1, 1, 1> _raw_x, char c", "c = '\\''; /* \" */");
  for (std::size_t length = 0; length <= text.size(); ++length)
    CHECK(read_source(text.substr(0, length)).empty() == (length <= text.find('{')));
  CHECK(read_source("__global__ " + std::string(100'000, '(')).empty());
}

TEST_CASE("a source with many kernels is read whole") {
  constexpr std::size_t kCount = 3000;
  std::string text;
  for (std::size_t index = 0; index < kCount; ++index)
    text += "__global__ void k" + std::to_string(index) + "(const int* a, int* b) { b[0] = a[0]; }\n";
  const auto kernels = read_source(text);
  CHECK(kernels.size() == kCount);
  CHECK(spelled(kernels.at("k7")) == "a:r b:?");
}

}  // namespace graphlint::test
