tenure_hw_add(tenure-tool tenure tenure-mock tenure-subject ../LICENSE)
