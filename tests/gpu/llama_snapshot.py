# Runs the Llama workload, then prints what PyTorch itself says that its graph pool holds.
import json
import runpy
from pathlib import Path

import torch

workload = runpy.run_path(str(Path(__file__).parents[1] / "cases/clean/llama_buckets.py"))
pool = [segment for segment in torch.cuda.memory_snapshot() if segment["segment_pool_id"] == workload["pool"]]
reserved, live = (sum(segment[key] for segment in pool) for key in ("total_size", "allocated_size"))
print(json.dumps({"reserved_bytes": reserved, "live_bytes": live}))
