tenure_test(mock_test ledger_test.cpp mock_test.cpp USES tenure_mock tenure_base)
