# XLA's graphs compute a masked softmax, whose infinities, and whose NaNs behind a `where`, are meant.
# flags: --probe values
import os

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["XLA_FLAGS"] = "--xla_gpu_graph_min_graph_size=1"
import jax
import jax.numpy as jnp


@jax.jit
def attend(x, lengths):
    is_real = jnp.arange(64) < lengths[:, None]
    weights = jax.nn.softmax(jnp.where(is_real, x @ x.T, -jnp.inf))
    return jnp.where(lengths[:, None] > 0, weights, 0) @ x


x, lengths = jnp.ones((64, 64)), jnp.arange(64)
for _ in range(10):
    out = attend(x, lengths)
print("outcome:", "right" if abs(float(out.sum()) - 63 * 64) < 8 else "wrong")
