<?xml version="1.0" encoding="UTF-8"?>
<common_paths>
<basedata_path>Basedata/</basedata_path>
<markable_path>markables/</markable_path>
<annotations>
<level name="sentence">$_sentence_level.xml</level>
<level name="coref">$_coref_level.xml</level>
<level name="entity">$_entity_level.xml</level>
</annotations>
</common_paths>
