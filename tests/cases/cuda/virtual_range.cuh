// One reserved range of addresses, with physical memory that comes and goes.
#pragma once
#include "setup.cuh"

struct VirtualRange {
  CUmemAllocationProp properties{};
  size_t size = 0;
  CUdeviceptr base = 0;

  VirtualRange() {
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    TRY(cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    TRY(cuMemAddressReserve(&base, size, 0, 0, 0));
  }

  // Releases the handle at once: the mapping keeps the memory alive.
  void map() const {
    CUmemGenericAllocationHandle memory;
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    TRY(cuMemCreate(&memory, size, &properties, 0));
    TRY(cuMemMap(base, size, 0, memory, 0));
    TRY(cuMemSetAccess(base, size, &access, 1));
    TRY(cuMemRelease(memory));
  }

  int* data() const { return reinterpret_cast<int*>(base); }
};
