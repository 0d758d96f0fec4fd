file(GLOB sources CONFIGURE_DEPENDS *.c)

# The GPU driver is opened at run time, so nothing here needs a toolkit.
add_library(gpufix_rt_objects OBJECT ${sources})
set_target_properties(gpufix_rt_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gpufix_rt_objects PRIVATE include)
target_compile_definitions(gpufix_rt_objects PRIVATE _GNU_SOURCE)

function(gpufix_add_runtime TARGET KIND PUBLIC_NAME)
  add_library(${TARGET} ${KIND} $<TARGET_OBJECTS:gpufix_rt_objects>)
  add_library(GPUFix::${PUBLIC_NAME} ALIAS ${TARGET})
  set_target_properties(${TARGET} PROPERTIES
    OUTPUT_NAME gpufix_rt
    EXPORT_NAME ${PUBLIC_NAME})
  target_include_directories(${TARGET} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  # Not Threads::Threads, which a project that is all Fortran cannot find.
  target_link_libraries(${TARGET} PRIVATE pthread ${CMAKE_DL_LIBS})
endfunction()

gpufix_add_runtime(gpufix_rt SHARED Runtime)
gpufix_add_runtime(gpufix_rt_static STATIC RuntimeStatic)
set_target_properties(gpufix_rt PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})

# The tables describe what the driver holds, and that outlives a dlclose.
target_link_options(gpufix_rt PRIVATE LINKER:-z,nodelete)
target_link_options(gpufix_rt_static INTERFACE
  "$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:LINKER:-z$<COMMA>nodelete>")
