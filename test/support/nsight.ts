import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const NSIGHT = `${process.env.NSIGHT_PREFIX}/nsight-compute-2026.1.0`;
export const OLD_NSIGHT = `${process.env.OLD_NSIGHT_PREFIX}/nsight-compute-2024.3.2`;
export const SAMPLES = `${NSIGHT}/extras/samples`;

export const LOAD_TOOLS = `PATH=${NSIGHT}:${NSIGHT}/host/target-linux-x64:$PATH`;
export const LOAD_DRIVER = `export LD_LIBRARY_PATH=${process.env.NSIGHT_PREFIX}/cuda-compat`;
export const BUILD_CUDA_PROGRAM = 'gcc -o app callsCuda.c';

/** The real ncu, on the laptop. */
export async function ncu(...args: string[]) {
  const env = { ...process.env, LC_ALL: 'C', NV_COMPUTE_PROFILER_DISABLE_STOCK_FILE_DEPLOYMENT: '1' };
  return (await promisify(execFile)(`${NSIGHT}/ncu`, args, { env, maxBuffer: Infinity })).stdout;
}
