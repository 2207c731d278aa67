# Takes in a back end as RELIC's build does.
cmake_minimum_required(VERSION 3.18)
project(caller C)
include(low/${ARITH}/CMakeLists.txt)
file(GLOB LOW_SRCS low/${ARITH}/relic_fb_*_low.c)
add_executable(caller caller.c ${LOW_SRCS} ${ARITH_SRCS})
target_include_directories(caller PRIVATE .)
target_compile_definitions(caller PRIVATE FB_POLYN=${FB_POLYN} WSIZE=${WSIZE})
target_compile_options(caller PRIVATE -std=c99 -O2 -Wall -Wextra -Werror)
