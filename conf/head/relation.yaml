_target_: bfd.models.heads.RelationHead
hidden: 64
leak: 0.2
