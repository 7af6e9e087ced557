cmake_minimum_required(VERSION 3.10)
project(paddle-bolt-gpu CXX CUDA)

file(GLOB OWN_SRCS kernels/*.cu)
add_library(paddle-bolt-gpu SHARED ${OWN_SRCS}
            ${PADDLE_SOURCE_DIR}/paddle/phi/kernels/gpu/unique_kernel.cu)
target_include_directories(paddle-bolt-gpu PRIVATE ${PADDLE_SOURCE_DIR})
target_compile_definitions(
  paddle-bolt-gpu PUBLIC PADDLE_WITH_CUDA=1 PADDLE_WITH_CUSTOM_DEVICE=1
                         GPUContext=CustomContext)
