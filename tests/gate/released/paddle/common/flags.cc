PHI_DEFINE_EXPORTED_bool(enable_pir_api, true, "Use PIR");
